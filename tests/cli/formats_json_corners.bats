#!/usr/bin/env bats
# JSON lines whose keys or values could mislead.

load helpers

@test "a key that a filter names comes back once, even after it was empty" {
	rows '{"user_agent":"","status":200}' '{"user_agent":"curl","status":200}' >log
	logsplit -w 'user_agent != "x"' log | logjoin | cmp - log
}
