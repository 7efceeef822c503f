#!/usr/bin/env bats
# colgeo against mmdblookup, on our test databases and on MaxMind's where $SHARED has them.
# packages: mmdb-bin

load ../cli/helpers

# agrees DB FIELD KEY...
agrees() {
	while read -r address; do
		printf '%s\t%s\n' "$address" "$(mmdblookup -f "$1" -i "$address" "${@:3}" 2>/dev/null |
		    sed -nE 's/^  "?([^"]*)"? <(utf8_string|uint32)>$/\1/p')"
	done <addresses >expected
	has $'\t.' <expected
	colgeo "$1" --add "$2" -t addresses | diff expected -
}

@test "on the databases of the tests" {
	"$ROOT/tests/cli/write_mmdb.py"
	rows 192.0.{1,2}.{0,127} 198.51.100.255 203.0.113.4 2001:db{7,8}:ffff::1 >addresses
	agrees City.mmdb country country iso_code
	agrees V4.mmdb city city names en
	agrees ASN.mmdb asn autonomous_system_number
}

@test "on MaxMind's test databases" {
	[[ -d ${SHARED-}/geo ]] || skip "no databases in \$SHARED/geo"
	rows {1.0.0,1.128.0,2.125.160,12.81.92,67.43.156,81.2.69,89.160.20,175.16.199,216.160.83}.{1,57,113,142,160,217} \
	    {2001:218,2001:1700,2600:6000,2a02:cf40,2a02:d180,2002:5102:458e}::1 ::ffff:81.2.69.160 >addresses
	agrees "$SHARED"/geo/*Country*.mmdb country country iso_code
	agrees "$SHARED"/geo/*Country*.mmdb continent continent code
	agrees "$SHARED"/geo/*City*.mmdb city city names en
	agrees "$SHARED"/geo/*City*.mmdb region subdivisions 0 names en
	agrees "$SHARED"/geo/*ASN*.mmdb asn autonomous_system_number
	agrees "$SHARED"/geo/*ASN*.mmdb as_name autonomous_system_organization
}
