// The pages that --pages lists: all of them in a table, and the days of one in a chart.

/** @typedef {{name: string, hits: number, visitors: number, days: number[], counts: number[]}} Page */

const PAGES_AT_ONCE = 15;
const MOST_TREND_BARS = 64;

/**
 * With the most hits first. days are places among the axis's buckets.
 * @param {Findings} findings
 * @param {Axis} axis
 */
function listedPages(findings, axis) {
	/** @type {Page[]} */
	const pages = textsOf(findings.pages).map((name) => ({
		name: asText(name),
		hits: 0,
		visitors: 0,
		days: [],
		counts: [],
	}));
	const places = new Map(axis.buckets.map(({ row }, i) => [row.time, i]));
	for (const { page, hits, visitors } of rowsOf(findings.page_totals))
		Object.assign(pages[page], { hits, visitors });
	for (const [time, list] of findings.page_days.rows) {
		const day = places.get(time);
		for (let i = 0, page = 0; day !== undefined && i < list.length; i += 2) {
			page += list[i];
			pages[page].days.push(day);
			pages[page].counts.push(list[i + 1]);
		}
	}
	return pages.sort((a, b) => b.hits - a.hits);
}

/**
 * The days for which every page's hits are known.
 * @param {Findings} findings
 */
function daysOfPages({ day, page_days: { rows, more } }) {
	const days = rowsOf(day);
	const oldest = more ? days.findIndex(({ time }) => time === rows[rows.length - 1][0]) : -1;
	return new Axis("day", oldest < 0 ? days : days.slice(0, oldest + 1));
}

/** @param {Page} page @param {Axis} axis */
function trendOf(page, axis) {
	const daysPerBar = Math.ceil(axis.length / MOST_TREND_BARS);
	const bars = Array(Math.ceil(axis.length / daysPerBar)).fill(0);
	// Counted from the end, so that only the oldest bar may have fewer days.
	page.days.forEach(
		(day, i) =>
			(bars[Math.floor((axis.length - 1 - axis.slots[day]) / daysPerBar)] += page.counts[i]),
	);
	return sparkbars(bars.reverse());
}

/** @param {Page} page @param {Axis} axis @returns {Chart} */
function chartOfPage(page, axis) {
	const hits = new Map(page.days.map((day, i) => [axis.buckets[day].row, page.counts[i]]));
	return {
		title: `Hits per day: ${page.name}`,
		kind: "bars",
		format: asCount,
		brief: asBrief,
		series: [{ name: "Hits", colour: "blue", of: (row) => hits.get(row) ?? 0 }],
	};
}

/** @param {Findings} findings @param {Row} total */
function showPages(findings, total) {
	const axis = daysOfPages(findings);
	const pages = listedPages(findings, axis);
	const unvisited = pages.filter((page) => page.hits === 0);
	const timeline = axis.length > 0 && pages.length > 0 && new Timeline("Hits per day");
	const holder = html("div", { class: "ranked unfolded" });
	const place = html("span", { class: "note", "aria-live": "polite" });
	const search = html("input", {
		type: "search",
		placeholder: "Find a page",
		"aria-label": "Find a page",
	});
	let [candidates, chosen, first] = [pages, pages[0], 0];

	/** @param {Page} page */
	const labelOf = (page) => {
		const attributes = {
			class: page.hits > 0 ? "label" : "label rest",
			style: barOf(page.hits / (pages[0].hits || 1)),
		};
		if (!timeline) return html("span", attributes, page.name);
		const label = button({ ...attributes, "aria-pressed": page === chosen }, page.name, () => {
			holder.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", "false");
			label.ariaPressed = "true";
			timeline.setCharts([chartOfPage((chosen = page), axis)]);
			timeline.draw(timeline.first);
			timeline.panels.scrollIntoView({ block: "nearest" });
		});
		return label;
	};
	/** @type {(Heading & {of: (page: Page) => Child})[]} */
	const columns = [
		{ name: "Page", of: labelOf },
		{ name: "Hits", of: (page) => asCount(page.hits) },
	];
	if (timeline) columns.splice(1, 0, { name: "Trend", of: (page) => trendOf(page, axis) });
	if (total.visitors > 0)
		columns.push({
			name: "Visitors",
			class: "minor roomy",
			of: (page) => asCount(page.visitors),
		});

	/** @param {number} wished The place of the first page to show. */
	const list = (wished) => {
		const sought = search.value.toLowerCase();
		const found = candidates.filter((page) => page.name.toLowerCase().includes(sought));
		first = wished < found.length ? Math.max(wished, 0) : wished > 0 ? first : 0;
		const shown = found.slice(first, first + PAGES_AT_ONCE);
		holder.replaceChildren(
			table(
				"Listed pages",
				columns,
				shown.map((page) => columns.map((column) => column.of(page))),
			),
		);
		place.textContent =
			shown.length > 0
				? `${asCount(first + 1)}–${asCount(first + shown.length)} of ${asCount(found.length)}`
				: "No pages";
		previous.ariaDisabled = String(first === 0);
		next.ariaDisabled = String(first + shown.length === found.length);
		previous.hidden = next.hidden = found.length <= PAGES_AT_ONCE;
	};
	const previous = button({ "aria-label": "Previous pages" }, "‹", () =>
		list(first - PAGES_AT_ONCE),
	);
	const next = button({ "aria-label": "Next pages" }, "›", () => list(first + PAGES_AT_ONCE));
	search.addEventListener("input", () => list(0));
	list(0);

	const section = addSection(
		"pages",
		"Listed pages",
		[
			html(
				"span",
				{ class: "note" },
				`${counted(pages.length, "page")}, ${asCount(unvisited.length)} with no hits`,
			),
			search,
			choices("Pages to show", ["All", "No hits"], 0, (i) => {
				candidates = [pages, unvisited][i];
				list(0);
			}),
		],
		html(
			"div",
			{ class: "panel" },
			holder,
			html("div", { class: "bar" }, place, previous, next),
		),
	);
	if (!timeline) return;
	furnish(section, {}, [
		timeline.panels,
		html("div", { class: "bar" }, timeline.period, timeline.pan),
		timeline.details,
		(findings.page_days.more || findings.day.more) &&
			html("p", { class: "note" }, cutNote(axis, "the pages' days")),
	]);
	timeline.setCharts([chartOfPage(chosen, axis)]);
	timeline.setAxis(axis);
}
