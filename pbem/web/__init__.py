"""The optional web page: HTTP, cookies and forms around `service/pages`."""
