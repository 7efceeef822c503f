// The page from top to bottom. What the log has no column for is left out.

/**
 * @param {string} name
 * @param {string} colour
 * @param {string} column
 * @param {Value} otherwise
 * @returns {Series}
 */
const seriesOf = (name, colour, column, otherwise = 0) => ({
	name,
	colour,
	of: (row) => row[column] ?? otherwise,
});

/** @type {Record<string, Series>} */
const SERIES = {
	hits: seriesOf("Hits", "blue", "hits"),
	visitors: seriesOf("Visitors", "teal", "visitors"),
	successes: seriesOf("Successes", "blue", "successes"),
	clientErrors: seriesOf("4xx", "amber", "client_errors"),
	serverErrors: seriesOf("5xx", "red", "server_errors"),
	errors: {
		name: "Errors",
		colour: "red",
		of: (row) => (row.hits ? row.client_errors + row.server_errors : 0),
	},
	unclassed: {
		name: "Other status",
		colour: "grey",
		of: (row) =>
			row.hits ? row.hits - row.successes - row.client_errors - row.server_errors : 0,
	},
	bytes: seriesOf("Data sent", "violet", "bytes"),
	cache: {
		name: "Cache ratio",
		colour: "green",
		of: (row) => (row.cache_results ? row.cache_hits / row.cache_results : null),
	},
	p50: seriesOf("p50", "blue", "p50", null),
	p95: seriesOf("p95", "amber", "p95", null),
	p99: seriesOf("p99", "red", "p99", null),
};

/** @param {Row} total */
const hasStatus = (total) => SERIES.unclassed.of(total) !== total.hits;

/** @param {Findings} findings @param {Row} total */
function showHeader(findings, total) {
	const title = textsOf(findings.title).pop();
	if (title) document.title = part("h1").textContent = asText(title);
	if (total.first)
		part("#period").textContent =
			`${asPeriod(momentOf(total.first), momentOf(total.last), "hour")} · ${textsOf(findings.zone).pop() ?? "UTC"}`;
	for (const [name, word] of Object.entries({
		where: "where",
		variables: "with",
		since: "since",
		until: "until",
	}))
		part("#filters").append(
			...textsOf(findings[name]).map((text) => html("li", {}, `${word} ${asText(text)}`)),
		);
}

/** @param {Row} total @param {Bucket[]} buckets */
function showCards(total, buckets) {
	/** @type {Format} */
	const asFigure = (count) => (count < 1e8 ? asCount(count) : asBrief(count));
	/** @param {Series} series @param {Format} format @param {string} note */
	const card = ({ name, colour, of }, format, note) => {
		const value = Number(of(total));
		const exact = format === asFigure || format === asBytes ? asCount(value) : "";
		const trend = buckets.map(({ row }) => of(row));
		return html(
			"div",
			{ class: "panel card" },
			html("dt", {}, name),
			html("dd", { class: "figure", title: exact }, format(value)),
			html("dd", { class: "note" }, note),
			trend.length > 2 &&
				html("dd", { class: "trend", "aria-hidden": true }, sparkline(trend, colour)),
		);
	};
	const days = total.first
		? (instantOf(momentOf(total.last)) - instantOf(momentOf(total.first))) / DAY
		: 0;
	const { hits, visitors, successes, errors, bytes, cache, p50 } = SERIES;
	const median = { ...p50, name: "Median latency", colour: "amber" };
	const classes = `${asBrief(total.client_errors)} 4xx · ${asBrief(total.server_errors)} 5xx`;
	const cards = [
		card(hits, asFigure, days >= 1 ? `${asBrief(total.hits / days)} a day` : "in all"),
		total.visitors > 0 && card(visitors, asFigure, "distinct addresses"),
		hasStatus(total) &&
			card(successes, asFigure, `${asPercent(total.successes / total.hits)} of hits`),
		hasStatus(total) && card(errors, asFigure, classes),
		total.sizes > 0 && card(bytes, asBytes, `${asBytes(total.bytes / total.sizes)} a hit`),
		total.cache_results > 0 &&
			card(cache, asPercent, `${asBrief(total.cache_hits)} from cache`),
		total.p50 !== null && card(median, asSeconds, `p99 is ${asSeconds(total.p99)}`),
	];
	part("main").append(html("dl", { id: "cards", class: "panels" }, ...cards));
}

/** @param {Row} total @returns {Chart[]} */
function chartsOf(total) {
	const { hits, visitors, successes, clientErrors, serverErrors, unclassed } = SERIES;
	const { bytes, cache, p50, p95, p99 } = SERIES;
	/** @param {string} title @param {Series[]} series @returns {Chart} */
	const counts = (title, ...series) => ({
		title,
		series,
		kind: "bars",
		format: asCount,
		brief: asBrief,
	});
	const classes = [
		successes,
		clientErrors,
		serverErrors,
		...(unclassed.of(total) ? [unclassed] : []),
	];
	/** @type {(Chart | false)[]} */
	const charts = [
		hasStatus(total)
			? { ...counts("Traffic", ...classes), total: "Hits", isWide: true }
			: { ...counts("Traffic", hits), isWide: true },
		total.visitors > 0 && counts("Visitors", visitors),
		total.sizes > 0 && { title: "Data sent", series: [bytes], kind: "bars", format: asBytes },
		// Apart, since the many 4xx would flatten the few 5xx.
		hasStatus(total) && counts("Client errors (4xx)", clientErrors),
		hasStatus(total) && counts("Server errors (5xx)", serverErrors),
		total.p50 !== null && {
			title: "Latency",
			series: [p50, p95, p99],
			kind: "lines",
			format: asExactSeconds,
			brief: asSeconds,
			isLogarithmic: true,
		},
		total.cache_results > 0 && {
			title: "Cache ratio",
			series: [cache],
			kind: "lines",
			format: asPercent,
			brief: (share) => `${100 * share}%`,
			most: 1,
		},
	];
	return charts.flatMap((chart) => chart || []);
}

/** @param {Findings} findings @param {Row} total @param {Axis[]} axes @param {number} chosen */
function showTimeline(findings, total, axes, chosen) {
	const timeline = new Timeline("Over time");
	const note = html("p", { class: "note" });
	/** @param {number} index */
	const choose = (index) => {
		note.hidden = !findings[GRAINS[index]].more;
		note.textContent = cutNote(axes[index], `${GRAINS[index]}s`);
		timeline.setAxis(axes[index]);
	};
	addSection(
		"time",
		"Over time",
		[
			timeline.period,
			timeline.pan,
			choices("Size of buckets", GRAINS.map(capitalized), chosen, choose),
		],
		timeline.panels,
		note,
		timeline.details,
	);
	timeline.setCharts(chartsOf(total));
	choose(chosen);
}

/** @param {Findings} findings */
function showReport(findings) {
	const [total] = rowsOf(findings.total);
	const axes = GRAINS.map((grain) => new Axis(grain, rowsOf(findings[grain])));
	// The finest grain that shows all of the time at once.
	const chosen = axes.findIndex(
		({ grain, length }) =>
			grain === "year" || (length <= capacity(grain) && !findings[grain].more),
	);
	const trend = Math.min(axes[chosen].length, capacity("year"));
	showHeader(findings, total);
	showCards(total, axes[chosen].range(axes[chosen].length - trend, trend));
	if (total.hits === 0)
		part("main").append(
			html("p", { class: "panel empty" }, "There are no requests to report."),
		);
	if (total.first) showTimeline(findings, total, axes, chosen);
	if (findings.pages) showPages(findings, total);
	const { tops, faults } = rankedPanels(findings, total);
	if (tops.length > 0)
		addSection("tops", "Who and what", [], html("div", { class: "panels" }, ...tops));
	if (faults.length > 0)
		addSection("faults", "What failed", [], html("div", { class: "panels" }, ...faults));
}

function offerThemes() {
	const system = matchMedia("(prefers-color-scheme: dark)");
	const { style } = document.documentElement;
	const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
	const tell = () => (part("#theme").ariaPressed = String(isDark()));
	part("#theme").addEventListener("click", () => {
		style.colorScheme = isDark() ? "light" : "dark";
		tell();
	});
	system.addEventListener("change", tell);
	tell();
}

async function start() {
	const data = String(part("#data").textContent).trim();
	offerThemes();
	try {
		showReport(data.startsWith("{") ? JSON.parse(data) : await unpack(data));
	} catch (error) {
		part("main").append(
			html(
				"p",
				{ class: "panel empty", role: "alert" },
				`This browser could not show the report: ${error}`,
			),
		);
	}
	part("main").ariaBusy = "false";
}

start();
