#!/usr/bin/env bats
# man/examples/partial-by-spark.py, with a standalone master and two workers.
# packages: default-jre-headless

load ../cli/helpers
load support/cluster

install_spark() {
	PYSPARK_PYTHON=$("$ROOT/tests/tools/conda" pyspark)/bin/python
	export PYSPARK_PYTHON SPARK_HOME
	SPARK_HOME=$("$PYSPARK_PYTHON" -c 'import pyspark; print(pyspark.__path__[0])')
}

start_cluster() {
	local worker port
	port=$(free_port)
	MASTER=spark://127.0.0.1:$port
	export SPARK_CONF_DIR=$PWD SPARK_LOCAL_DIRS=$TMPDIR SPARK_DAEMON_MEMORY=512m \
	    SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 \
	    AWS_EC2_METADATA_DISABLED=true NO_GCE_CHECK=true \
	    JAVA_TOOL_OPTIONS="-Djava.net.preferIPv4Stack=true -XX:TieredStopAtLevel=1 -Djava.io.tmpdir=$TMPDIR"
	# The last three have a job wait for both workers.
	cat >spark-defaults.conf <<-END
		spark.ui.enabled false
		spark.master.rest.enabled false
		spark.driver.host 127.0.0.1
		spark.driver.bindAddress 127.0.0.1
		spark.executor.memory 512m
		spark.cores.max 2
		spark.scheduler.minRegisteredResourcesRatio 1.0
		spark.scheduler.maxRegisteredResourcesWaitingTime 300s
	END
	serve master.log "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.master.Master \
	    --host 127.0.0.1 --port "$port" --webui-port 0
	patiently grep -q 'elected leader' master.log
	for worker in 1 2; do
		WORKER=$worker serve "worker$worker.log" "$SPARK_HOME/bin/spark-class" \
		    org.apache.spark.deploy.worker.Worker --host 127.0.0.1 --cores 1 --memory 1g \
		    --webui-port 0 --work-dir "$PWD/worker$worker" "$MASTER"
	done
	for worker in 1 2; do
		patiently grep -q 'Successfully registered' "worker$worker.log"
	done
}

ask() {
	"$SPARK_HOME/bin/spark-submit" --master "$MASTER" "$EXAMPLES/partial-by-spark.py" \
	    partial.gz "the store" "${QUESTION[@]}"
	colgroup --merge partial.gz >answer
	rm partial.gz
}

@test "two workers give the answer of one machine, also when one is killed" {
	install_spark
	fixture store
	watch_tasks
	start_cluster
	ask
	cmp answer expected
	sort -u tasks | is 1 2

	rm answer
	touch stall
	ask 3>&- &
	local asking=$!
	patiently test -e stalled
	kill_family "${SERVERS[1]}"
	wait $asking
	cmp answer expected
}
