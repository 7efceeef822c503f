#!/usr/bin/env bats
# The everyday questions, each one command.

load helpers

@test "1: requests by status, those that are not 200, and total bytes" {
	fixture sample
	colcount -k status access.gz | cmp - <(facts '{ print status }' | tally)
	colcount --rows -w 'status != 200' access.gz | is "$(facts 'status != 200' | wc -l)"
	colsum -c bytes access.gz | is "$(facts '{ sum += bytes } END { print sum }')"
}

@test "2: 5xx by the first 100 characters of the URL, between two instants" {
	fixture sample
	local long
	long=$(repeat 99 x)
	lines "${long}1" "${long}2" | sed 's/ 200 / 502 /' | logsplit >long.gz
	colcount -k 'substr(url, 1, 100)' -w 'status >= 500' --since 2024-03-03T12:00:00Z \
		--until 2024-03-06T00:00:00Z days.gz long.gz >answer
	{
		facts 'status >= 500 && time >= "2024-03-03T12" && time < "2024-03-06" { print url }'
		rows "/$long" "/$long"
	} | tally | cmp - answer
}

@test "3: a customer's 5xx rows over a week, as columns and as lines" {
	fixture sample
	local week=(--since 2024-03-02 --until 2024-03-09 -v who=acme)
	local wanted='status >= 500 && url ~ /acme/ && time >= "2024-03-02" && time < "2024-03-09"'
	colcat "${week[@]}" -w 'status >= 500 and url ~ :who' -c time,ip,url days.gz |
		cmp - <(facts "$wanted { print time, ip, url }")
	logjoin "${week[@]}" -w 'status >= 500 and url ~ :who' days.gz |
		cmp - <(facts '{ getline line < "access.log" }'"$wanted { print line }")
	rows 'host|url|status' 'acme.example|/|500' 'b.example|/acme|503' 'b.example|/|500' 'acme.example|/|200' |
		colcat --header-in -v who=acme -w 'status >= 500 and (host ~ :who or url ~ :who)' -c host,url |
		is 'acme.example|/' 'b.example|/acme'
}

@test "4: the cache hit ratio, and the error rate of every minute" {
	rows cache Hit Miss Hit Error Hit Hit Miss Hit >cache.tsv
	colgroup --header-in -k cache -a count,pct cache.tsv | is 'Error|1|12.5' 'Hit|5|62.5' 'Miss|2|25'
	colgroup --header-in -a "mean:(cache == 'Hit')" cache.tsv | is 0.625
	rows 'time|status' 2024-03-05T10:00:{01Z\|200,59Z\|500} '2024-03-05T10:02:00Z|200' |
		colgroup --header-in -k 'minute(time)' -a 'count,errors=mean:(status >= 500)' --fill |
		is '2024-03-05T10:00:00Z|2|0.5' '2024-03-05T10:01:00Z|0|' '2024-03-05T10:02:00Z|1|0'
}

@test "5: the top 50 clients" {
	fixture sample
	facts '{ n[ip]++; urls[ip] += !seen[ip, url]++; agents[ip] += !seen[ip, agent]++; sum[ip] += bytes }
		END { for (ip in n) print ip, n[ip], urls[ip], agents[ip], sum[ip] }' |
		sort -k2,2nr -k1,1 | sed -n 1,50p >expected
	colgroup -k ip -a count,distinct:url,distinct:agent,sum:bytes -s -count -n 50 days.gz | cmp - expected
}

@test "6: latency percentiles per route per hour" {
	{
		rows 'time|url|duration' '2024-03-05T11:00:00Z|/users/7|0.25'
		seq 100 -1 1 | awk '{ print "2024-03-05T10:59:59Z\t/users/" $1 "?a\t" $1 / 1000 }'
	} | colgroup --header-in -k 'route(url),hour(time)' -a p50:duration,p95:duration,p99:duration |
		is '/users/:id|2024-03-05T10:00:00Z|0.05|0.095|0.099' '/users/:id|2024-03-05T11:00:00Z|0.25|0.25|0.25'
}

@test "6: days in Asia/Kolkata, and a 25-hour day in Europe/Berlin" {
	rows time 2024-10-2{6,7}T{00..23}:00:00Z >hours.tsv
	colgroup --header-in --tz Asia/Kolkata -k 'day(time)' hours.tsv |
		is 2024-10-{26T00:00:00+05:30\|19,27T00:00:00+05:30\|24,28T00:00:00+05:30\|5}
	colgroup --header-in --tz Europe/Berlin -k 'day(time)' -a 'distinct:hour(time)' hours.tsv |
		is 2024-10-{26T00:00:00+02:00\|22,27T00:00:00+02:00\|25,28T00:00:00+01:00\|1}
}

@test "7: 4xx and 5xx per agent and per client" {
	fixture sample
	for key in agent ip; do
		colgroup -k $key -a "sum:(class(status) == '4xx'),sum:(status >= 500)" cols |
			cmp - <(facts "{ a[$key] += status ~ /^4/; b[$key] += status ~ /^5/ }
				END { for (key in a) print key, a[key], b[key] }" | sort)
	done
}

@test "7: the ten largest responses, and the busiest second" {
	fixture sample
	colcat -c bytes,url -s -bytes -n 10 days.gz |
		cmp - <(facts '{ print bytes, url }' | sort -s -k1,1nr | head)
	lines 1 2 3 | sed s/10:00:00/10:00:01/ | logsplit | colcount -k 'second(time)' -n 1 days.gz - |
		is '3|2024-03-05T10:00:01Z'
}

@test "8: the top 100 paths of each hour, with the rest as __other__" {
	{ lines {100..204} '204?again' && lines 1 | sed s/10:00:00/11:00:00/; } | logsplit |
		colcount -k 'hour(time),path(url)' --per hour -n 100 --other |
		is 2\|2024-03-05T10:00:00Z\|/204 1\|2024-03-05T10:00:00Z\|/{100..198} \
			'5|2024-03-05T10:00:00Z|__other__' '1|2024-03-05T11:00:00Z|/1'
}

@test "9: hits per day for the paths listed in a file" {
	fixture sample
	rows /1 /static/2 /never >pages.txt
	colgroup -k 'day(time),path(url)' -w 'path(url) in @pages.txt' days.gz |
		cmp - <(facts '{ sub(/\?.*/, "", url) }
			url == "/1" || url == "/static/2" { n[substr(time, 1, 10) "T00:00:00Z" OFS url]++ }
			END { for (key in n) print key, n[key] }' | sort)
}
