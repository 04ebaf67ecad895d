"""Campaigns: rounds of games among one roster, with standings.

A transaction may lock a game and then its campaign, but never a campaign and then one of its games.
"""
