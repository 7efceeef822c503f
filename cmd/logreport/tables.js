// The values that have the most hits, each with a bar, and __other__ for the rest.

/**
 * whole has the hits and bytes that the rows are a part of. remark and colour go by a row's key.
 * @typedef {{id: string, title: string, heading: string, whole: Row, colour: (key: string) => string,
 *     remark?: (key: string) => string, none?: string, hasRing?: boolean}} Ranking
 */

const FOLDED_ROWS = 10;
/** @type {Record<string, string>} */
const STATUS_NAMES = {
	101: "Switching Protocols",
	200: "OK",
	201: "Created",
	202: "Accepted",
	204: "No Content",
	206: "Partial Content",
	301: "Moved Permanently",
	302: "Found",
	303: "See Other",
	304: "Not Modified",
	307: "Temporary Redirect",
	308: "Permanent Redirect",
	400: "Bad Request",
	401: "Unauthorized",
	403: "Forbidden",
	404: "Not Found",
	405: "Method Not Allowed",
	406: "Not Acceptable",
	407: "Proxy Authentication Required",
	408: "Request Timeout",
	409: "Conflict",
	410: "Gone",
	413: "Content Too Large",
	416: "Range Not Satisfiable",
	422: "Unprocessable Content",
	429: "Too Many Requests",
	499: "Client Closed Request",
	500: "Internal Server Error",
	501: "Not Implemented",
	502: "Bad Gateway",
	503: "Service Unavailable",
	504: "Gateway Timeout",
};

/** @param {Row} row */
const hasKey = (row) => row.key !== null && row.key !== "";

/** @param {string} code */
function countryName(code) {
	const name =
		/^[A-Z]{2}$/i.test(code) &&
		new Intl.DisplayNames("en", { type: "region" }).of(code.toUpperCase());
	return name && name !== code ? name : "";
}

/**
 * A bar that is too long for its row fades out.
 * @param {number} share Of the row's width.
 */
function barOf(share) {
	return share > 1 ? "--share:45%;--fade:100%;" : `--share:${100 * share}%;`;
}

/** @param {Ranking} ranking @param {Row[]} rows */
function rankedTable(ranking, rows) {
	const { whole } = ranking;
	const widest = ((ranking.hasRing ? undefined : rows.find(hasKey)) ?? rows[0]).hits;
	const rest = {
		hits: whole.hits - sum(rows.map((row) => row.hits)),
		bytes: whole.bytes - sum(rows.map((row) => row.bytes)),
	};
	/** @type {(Heading & {of: (row: Row) => string})[]} */
	const columns = [
		{ name: "Hits", of: (row) => asCount(row.hits) },
		{ name: "Share", class: "minor", of: (row) => asPercent(row.hits / whole.hits) },
	];
	if (whole.sizes > 0)
		columns.push({ name: "Data", class: "minor roomy", of: (row) => asBytes(row.bytes) });
	if (rows[0].status) columns.unshift({ name: "Status", of: (row) => asText(row.status ?? "") });
	if (rows[0].last)
		columns.push({
			name: "Last seen",
			class: "minor roomy",
			of: (row) => (row.last ? asTime(momentOf(row.last), "hour") : ""),
		});
	/** @param {Row} row */
	const labelOf = (row) => {
		const style = barOf(row.hits / widest);
		const kind = ranking.hasRing ? "label keyed" : "label";
		if (row === rest || !hasKey(row))
			return html(
				"span",
				{ class: `${kind} rest`, style },
				row === rest ? "__other__" : "(none)",
			);
		const key = asText(row.key);
		const remark = ranking.remark?.(key) ?? "";
		return html(
			"span",
			{ class: kind, title: key, style: style + tone(ranking.colour(key)) },
			html("bdi", { dir: "ltr" }, key),
			remark !== "" && html("small", {}, remark),
		);
	};
	return table(
		ranking.title,
		[{ name: ranking.heading }, ...columns],
		[...rows, ...(rest.hits > 0 ? [rest] : [])].map((row) => [
			labelOf(row),
			...columns.map((column) => column.of(row)),
		]),
	);
}

/** @param {Ranking} ranking @param {Row[]} rows */
function rankedPanel(ranking, rows) {
	const holder = html("div", { class: "ranked" });
	const panel = html(
		"div",
		{ id: ranking.id, class: "panel" },
		html("h3", {}, ranking.title),
		holder,
	);
	if (rows.length === 0)
		return furnish(panel, { class: "panel wide" }, [
			html("p", { class: "note" }, ranking.none ?? ""),
		]);
	/** @param {boolean} isUnfolded */
	const show = (isUnfolded) => {
		holder.classList.toggle("unfolded", isUnfolded);
		holder.replaceChildren(
			rankedTable(ranking, isUnfolded ? rows : rows.slice(0, FOLDED_ROWS)),
		);
		toggle.textContent = isUnfolded ? "Show less" : "Show more";
		furnish(
			toggle,
			{
				"aria-expanded": isUnfolded,
				"aria-label": `${toggle.textContent}: ${ranking.title}`,
			},
			[],
		);
	};
	const toggle = button({ class: "link" }, "", () =>
		show(!holder.classList.contains("unfolded")),
	);
	show(false);
	// Unfolding also wraps the long values that are otherwise cut short.
	const hasMore = rows.length > FOLDED_ROWS || rows.some((row) => String(row.key).length > 16);
	return furnish(panel, {}, [
		hasMore && toggle,
		Boolean(ranking.hasRing) &&
			ring(
				rows.map((row) => ({
					share: row.hits / ranking.whole.hits,
					colour: hasKey(row) ? ranking.colour(row.key) : "grey",
				})),
			),
	]);
}

/**
 * Leaves out those whose column has no values.
 * @param {Findings} findings
 * @param {Row} whole The total of all rows.
 */
function rankedPanels(findings, whole) {
	/** @type {Record<string, string>} */
	const colours = {
		1: "blue",
		2: "green",
		3: "blue",
		4: "amber",
		5: "red",
		desktop: "blue",
		mobile: "teal",
		tablet: "violet",
		bot: "amber",
		other: "green",
	};
	/** @type {Ranking[]} */
	const rankings = [
		{ id: "paths", title: "Top paths", heading: "Path", whole, colour: () => "blue" },
		{ id: "referrers", title: "Referrers", heading: "Site", whole, colour: () => "violet" },
		{
			id: "statuses",
			title: "Status codes",
			heading: "Status",
			whole,
			colour: (key) => colours[Math.floor(Number(key) / 100)] ?? "grey",
			remark: (key) => STATUS_NAMES[Number(key)],
		},
		{
			id: "devices",
			title: "Devices",
			heading: "Device",
			whole,
			colour: (key) => colours[key],
			hasRing: true,
		},
		{
			id: "countries",
			title: "Countries",
			heading: "Country",
			whole,
			colour: () => "teal",
			remark: countryName,
		},
		{ id: "clients", title: "Clients", heading: "Address", whole, colour: () => "teal" },
		{ id: "agents", title: "User agents", heading: "Agent", whole, colour: () => "violet" },
	];
	/** @type {Ranking[]} */
	const faults = [
		{
			id: "failures",
			title: "URLs behind the 5xx",
			heading: "URL",
			whole: { hits: whole.server_errors },
			colour: () => "red",
			none: "No request got a 5xx.",
		},
		{
			id: "not_found",
			title: "Paths not found (404)",
			heading: "Path",
			whole: { hits: whole.not_found },
			colour: () => "amber",
			none: "No request got a 404.",
		},
	];
	/** @param {string} id */
	const isKnown = (id) => rowsOf(findings[id]).some(hasKey);
	/** @param {Ranking} ranking */
	const panelOf = (ranking) => rankedPanel(ranking, rowsOf(findings[ranking.id]));
	return {
		tops: rankings.filter(({ id }) => isKnown(id)).map(panelOf),
		faults: isKnown("paths") && isKnown("statuses") ? faults.map(panelOf) : [],
	};
}
