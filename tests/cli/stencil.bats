#!/usr/bin/env bats
# Lines that are like the one before take a quicker way, which must change nothing.

load helpers

# No line with this rare ending takes it.
with_rare_endings() {
	sed 's/$/\r\r/'
}

@test "dented lines among many good ones parse as they do alone" {
	for sample in alb caddy cloudfront combined elb iis ingress json main s3 traefik; do
		python3 "$ROOT/tests/cli/dent.py" "${SEED:-1}" <"$ROOT/tests/cli/samples/$sample.log" >quick.log
		logsplit --keep-going <quick.log >quick.gz
		with_rare_endings <quick.log | logsplit --keep-going >slow.gz
		logjoin quick.gz | cmp - quick.log
		cmp <(logjoin --rejected quick.gz | with_rare_endings) <(logjoin --rejected slow.gz)
		colcat --json slow.gz >slow.json
		colcat --json quick.gz | cmp - slow.json
		(($(wc -l <slow.json) > 700))
	done
}
