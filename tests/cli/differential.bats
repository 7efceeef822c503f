#!/usr/bin/env bats
# Random questions, against the naive answers of tests/reference.

load helpers

@test "random queries agree with the reference on every input, thread count and skipping" {
	python3 "$ROOT/tests/reference/differential.py" --seed "${SEED:-1}" --queries 50 inputs
}
