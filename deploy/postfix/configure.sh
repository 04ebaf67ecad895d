#!/bin/sh
# Applies the main.cf beside this script to Postfix, and keeps all that its lists hold already.
# It can be run again, for another address or port. MAIL_CONFIG names another Postfix's folder.
set -euf

fail() {
    printf '%s\n' "$1" >&2
    exit 1
}

address=$(printf %s "${1-}" | tr '[:upper:]' '[:lower:]')
port=${2-8025}
printf '%s\n' "$address $port" | grep -Eqx '[a-z0-9._-]+@[a-z0-9.-]+ [0-9]+' ||
    fail "Usage: $0 ADDRESS [PORT], as in risk@games.example.org 8025. Use the xn-- form of a domain."
domain=${address#*@}

for list in mydestination virtual_alias_domains virtual_mailbox_domains; do
    if postconf -xh $list | tr -s ', \t' '\n' | grep -Fqix "$domain"; then
        fail "$domain is in $list, and its other addresses would be refused. Use a subdomain."
    fi
done

escaped() { printf %s "$1" | sed 's/\./\\\\./g'; }
here=$(dirname "$0")
folder=$(postconf -h config_directory)
for table in pbem-routes pbem-aliases; do
    sed -e "s/(risk(/($(escaped "${address%@*}")(/" -e "s/:8025\$/:$port/" \
        -e "s/games\\\\.example\\\\.org/$(escaped "$domain")/" "$here/$table" >"$folder/$table"
    chmod 644 "$folder/$table"
done

set --
while read -r list _ ours; do
    theirs=$(postconf -h "$list")
    case $theirs in
    *"$ours"*) set -- "$@" "$list = $theirs" ;;
    *) set -- "$@" "$list = $ours $theirs" ;;
    esac
done <<END
$(grep '^[a-z]' "$here/main.cf")
END
postconf -e "$@"
echo "Postfix will hand mail for $address to port $port. Now run: postfix reload"
