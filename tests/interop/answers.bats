#!/usr/bin/env bats
# The questions of the benchmark, without the clock.

@test "the peers of the benchmark give the same answers" {
	python3 "$BATS_TEST_DIRNAME/../bench/bench.py" --check
}
