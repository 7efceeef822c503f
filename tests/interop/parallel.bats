#!/usr/bin/env bats
# man/examples/partial-by-ssh, with GNU parallel and two sshd of the test's own.
# packages: parallel openssh-client openssh-server

load ../cli/helpers
load support/cluster

start_workers() {
	local worker port
	ssh-keygen -q -t ed25519 -N '' -f host_key
	ssh-keygen -q -t ed25519 -N '' -f user_key
	echo "worker $(<host_key.pub)" >known_hosts
	# As root, sshd insists on this directory, which only its service makes.
	((UID != 0)) || mkdir -p /run/sshd
	for worker in 1 2; do
		port=$(free_port)
		cat >"sshd$worker.conf" <<-END
			ListenAddress 127.0.0.1:$port
			HostKey $PWD/host_key
			AuthorizedKeysFile $PWD/user_key.pub
			AuthenticationMethods publickey
			DisableForwarding yes
			StrictModes no
			PidFile none
			SetEnv WORKER=$worker HOME=$PWD "PATH=$PATH"
		END
		serve "sshd$worker.log" /usr/sbin/sshd -D -e -f "sshd$worker.conf"
		patiently grep -q 'Server listening' "sshd$worker.log"
		cat >>ssh.conf <<-END
			Host worker$worker
			HostName 127.0.0.1
			Port $port
			HostKeyAlias worker
			UserKnownHostsFile $PWD/known_hosts
			IdentityFile $PWD/user_key
			IdentitiesOnly yes
			IdentityAgent none
			BatchMode yes
		END
	done
	export PARALLEL_SSH="ssh -F $PWD/ssh.conf" PARALLEL_HOME=$PWD
}

ask() {
	"$EXAMPLES/partial-by-ssh" worker1,worker2 "the store" "${QUESTION[@]}" | colgroup --merge
}

@test "two hosts give the answer of one, also when one is killed, and none when both are" {
	fixture store
	watch_tasks
	start_workers
	ask | cmp - expected
	sort -u tasks | is 1 2

	touch stall
	ask >answer 3>&- &
	local asking=$!
	patiently test -e stalled
	kill_family "${SERVERS[0]}"
	wait $asking
	cmp answer expected

	kill_family "${SERVERS[1]}"
	refuses 2 'not a partial' ask
	is <"$OUT"
}
