# Writes a combined log of so many rows over ten days, and to the file "facts" what each line says.
function below(limit) {
	state = state * 48271 % 2147483647
	return state % limit
}

BEGIN {
	state = 1
	split("200 200 200 200 200 200 304 301 404 404 500 503", statuses, " ")
	split("GET GET GET POST HEAD", methods, " ")
	split("curl/8.5.0|Mozilla/5.0 (X11; Linux)|Googlebot/2.1|t/1", agents, "|")
	split("/ /api/acme/ /api/users/ /static/", folders, " ")
	for (row = 0; row < rows; row++) {
		second = int(row * 864000 / rows)
		day = 1 + int(second / 86400)
		clock = sprintf("%02d:%02d:%02d", second / 3600 % 24, second / 60 % 60, second % 60)
		ip = "192.0.2." below(1 + below(120))
		method = methods[1 + below(5)]
		url = folders[1 + below(4)] below(1 + below(rows / 20)) (below(5) ? "" : "?q=" below(3))
		status = statuses[1 + below(12)]
		bytes = status == 304 ? 0 : below(100000)
		referer = below(2) ? "" : "/" below(200)
		agent = agents[1 + below(4)]
		printf "%s - - [%02d/Mar/2024:%s +0000] \"%s %s HTTP/1.1\" %d %s \"%s\" \"%s\"\n", ip, day,
		    clock, method, url, status, bytes ? bytes : "-", referer == "" ? "-" : referer, agent
		printf "2024-03-%02dT%sZ\t%s\t%s\t%s\t%d\t%d\t%s\t%s\n", day, clock, ip, method, url,
		    status, bytes, referer, agent > facts
	}
}
