#!/usr/bin/env bats
# Random questions, against the naive answers of tests/reference.

load helpers

@test "random queries agree with the reference on every input, thread count and skipping" {
	local queries=35
	[ -z "${SANITIZER-}" ] || queries=20
	python3 "$ROOT/tests/reference/differential.py" --seed "${SEED:-1}" --queries $queries inputs
}

@test "they also agree where a block is large enough for an extract" {
	python3 "$ROOT/tests/reference/differential.py" --seed "${SEED:-1}" --rows 12500 --queries 5 inputs
}
