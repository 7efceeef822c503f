// Drawing. Shapes are one unit wide for each value and 100 high, and are stretched to fit.

/** @typedef {number | null} Value Null where there is nothing to measure. */
/** @typedef {{name: string, colour: string, of: (row: Row) => Value}} Series */
/**
 * Bars are stacked, and total names their sum. brief is for the scale, if format is too long for it.
 * @typedef {{title: string, kind: "bars" | "lines", series: Series[], format: Format, brief?: Format,
 *     total?: string, most?: number, isLogarithmic?: boolean, isWide?: boolean}} Chart
 */

/** @param {number} count @param {SVGElement[]} shapes @param {Attributes} attributes */
function canvas(count, shapes, attributes = {}) {
	return svg(
		"svg",
		{
			viewBox: `0 0 ${count} 100`,
			preserveAspectRatio: "none",
			"aria-hidden": true,
			...attributes,
		},
		...shapes,
	);
}

/**
 * @param {number[]} bases
 * @param {number[]} values
 * @param {number} top
 * @param {number} width Of a bar.
 */
function barsPath(bases, values, top, width) {
	return values
		.map((value, i) =>
			value > 0
				? `M${i + (1 - width) / 2} ${100 - (100 * bases[i]) / top}v${-Math.max((100 * value) / top, 0.5)}h${width}V${100 - (100 * bases[i]) / top}z`
				: "",
		)
		.join("");
}

/**
 * A line, broken where values are null.
 * @param {Value[]} values
 * @param {number} top
 * @param {string} colour
 * @param {boolean} isWashed
 */
function lineShapes(values, top, colour, isWashed) {
	/** @type {number[][][]} */
	const runs = [];
	values.forEach((value, i) => {
		if (value !== null && (i === 0 || values[i - 1] === null)) runs.push([]);
		if (value !== null)
			runs[runs.length - 1].push([i + 0.5, 100 - (100 * Math.max(value, 0)) / top]);
	});
	/** @param {string} kind @param {string[]} parts */
	const path = (kind, parts) =>
		svg("path", { class: kind, style: tone(colour), d: parts.join("") });
	return [
		path("wash", isWashed ? runs.map((run) => `M${run[0][0]} 100L${run.join(" ")}V100z`) : []),
		path(
			"stroke",
			runs.map((run) => `M${run.join(" ")}`),
		),
		path(
			"stroke dots",
			runs.filter((run) => run.length === 1).map((run) => `M${run[0]}h0`),
		),
	];
}

/** @param {Value[]} values */
function greatest(values) {
	return Math.max(0, ...values.map(Number));
}

/**
 * Many values are averaged in sevens, which also hides the rhythm of a week.
 * @param {Value[]} all
 * @param {string} colour
 */
function sparkline(all, colour) {
	const size = all.length > 90 ? 7 : 1;
	const values = Array.from({ length: Math.ceil(all.length / size) }, (_, i) => {
		const known = all.slice(i * size, (i + 1) * size).filter((value) => value !== null);
		return known.length > 0 ? sum(known.map(Number)) / known.length : null;
	});
	return canvas(values.length, lineShapes(values, greatest(values) || 1, colour, true), {
		class: "spark",
	});
}

/** @param {number[]} values */
function sparkbars(values) {
	const d = barsPath(
		values.map(() => 0),
		values,
		greatest(values),
		Math.min(0.75, values.length / 16),
	);
	return canvas(
		values.length,
		[
			svg("path", { class: "wash", d: `M0 100v-6H${values.length}v6z` }),
			svg("path", { class: "fill", d }),
		],
		{ class: "spark" },
	);
}

/** @param {{share: number, colour: string}[]} slices */
function ring(slices) {
	let start = 0;
	return svg(
		"svg",
		{ class: "ring", viewBox: "0 0 40 40", "aria-hidden": true },
		...slices.map(({ share, colour }) => {
			start += 100 * share;
			return svg("circle", {
				cx: 20,
				cy: 20,
				r: 17,
				pathLength: 100,
				style: tone(colour),
				"stroke-dasharray": `${Math.max(100 * share - 0.6, 0)} 100`,
				"stroke-dashoffset": 100 * share - start,
			});
		}),
	);
}

/**
 * Round values from 0 that reach the peak.
 * @param {number} peak
 * @param {boolean} areWhole
 */
function levelsFor(peak, areWhole) {
	const least = Math.max((peak || 1) / 4, areWhole ? 1 : 0);
	const power = 10 ** Math.floor(Math.log10(least));
	const step =
		power *
		([1, 2, 2.5, 5].find(
			(factor) => factor * power >= least && (!areWhole || Number.isInteger(factor * power)),
		) ?? 10);
	return Array.from({ length: Math.ceil((peak || 1) / step) + 1 }, (_, i) => i * step);
}

/**
 * Powers of ten around the values, but so few that they can be read.
 * @param {Value[]} values
 */
function decadesFor(values) {
	const exponents = values
		.map(Number)
		.filter((value) => value > 0)
		.map(Math.log10);
	const highest = Math.ceil(exponents.length > 0 ? Math.max(...exponents) : 0);
	const lowest = Math.max(Math.floor(Math.min(highest - 1, ...exponents)), highest - 6);
	return Array.from({ length: highest - lowest + 1 }, (_, i) => 10 ** (lowest + i));
}

/** For each grain, the distances between ticks that look round, in buckets. */
const TICK_STEPS = {
	hour: [1, 2, 3, 6, 12, 24, 48, 96],
	day: [1, 2, 7, 14, 30, 60, 90, 180],
	month: [1, 2, 3, 6, 12, 24, 60, 120],
	year: [1, 2, 5, 10, 20, 50, 100],
};

/**
 * The label of a bucket that has a tick, or else null.
 * @param {Date} wall
 * @param {Grain} grain
 * @param {number} step
 * @returns {string | null}
 */
function tickLabel(wall, grain, step) {
	const year = wall.getUTCFullYear();
	const month = wall.getUTCMonth();
	if (grain === "year") return year % step === 0 ? String(year) : null;
	if (grain === "month")
		return (12 * year + month) % step !== 0 ? null : month === 0 ? String(year) : MONTHS[month];
	if (grain === "day" && step >= 30)
		return wall.getUTCDate() === 1 ? tickLabel(wall, "month", step / 30) : null;
	const sinceMonday = Math.floor((+wall - 4 * DAY) / MEAN_LENGTHS[grain]);
	if (sinceMonday % step !== 0) return null;
	return grain === "day" || wall.getUTCHours() === 0 ? asDayOfYear(wall) : asClock(wall);
}

/** @param {Bucket[]} buckets @param {Grain} grain @param {number} pixels */
function ticksFor(buckets, grain, pixels) {
	const pitch = pixels / buckets.length;
	const step =
		TICK_STEPS[grain].find((one) => one * pitch >= 56) ?? Math.max(...TICK_STEPS[grain]);
	return buckets.flatMap(({ wall }, i) => {
		const label = tickLabel(wall, grain, step);
		return label !== null && (buckets.length - i - 0.5) * pitch > 8
			? [
					html(
						"span",
						{ class: "tick", style: `left:${(100 * (i + 0.5)) / buckets.length}%` },
						label,
					),
				]
			: [];
	});
}

/**
 * The scale, the ticks and the shapes.
 * @param {Chart} chart
 * @param {Bucket[]} buckets
 * @param {Grain} grain
 * @param {number} pixels
 */
function plotParts(chart, buckets, grain, pixels) {
	const columns = chart.series.map((series) => buckets.map(({ row }) => series.of(row)));
	const stacks = buckets.map((_, i) => sum(columns.map((values) => Number(values[i]))));
	const isBars = chart.kind === "bars";
	const levels = chart.isLogarithmic
		? decadesFor(columns.flat())
		: levelsFor(chart.most ?? greatest(isBars ? stacks : columns.flat()), isBars);
	const isQuiet = columns.flat().every((value) => value === null || (isBars && value === 0));
	const top = levels[levels.length - 1];
	/** @param {number} value */
	const heightOf = (value) =>
		chart.isLogarithmic
			? Math.log10(Math.max(value / levels[0], 1)) / (levels.length - 1)
			: value / top;
	const pitch = pixels / buckets.length;
	let bases = buckets.map(() => 0);
	const shapes = chart.series.flatMap(({ colour }, s) => {
		if (!isBars)
			return lineShapes(
				columns[s].map((value) => (value === null ? null : heightOf(value))),
				1,
				colour,
				columns.length === 1,
			);
		const values = columns[s].map(Number);
		const d = barsPath(bases, values, top, pitch < 3 ? 1 : Math.min(0.76, 64 / pitch));
		bases = bases.map((base, i) => base + values[i]);
		return [svg("path", { class: "fill", style: tone(colour), d })];
	});
	return [
		...(isQuiet ? [0] : levels).map((level) =>
			html(
				"div",
				{ class: "level", style: `top:${100 - 100 * heightOf(level)}%` },
				html("span", {}, level > 0 ? (chart.brief ?? chart.format)(level) : "0"),
			),
		),
		...ticksFor(buckets, grain, pixels),
		isQuiet
			? html("p", { class: "note quiet" }, "None in this period")
			: canvas(buckets.length, shapes),
	];
}

/**
 * What a chart says of one bucket.
 * @param {Chart} chart
 * @param {Row} row
 */
function readings(chart, row) {
	const values = chart.series.map((series) => series.of(row));
	const list = chart.series.map(({ name, colour }, i) => ({
		name,
		colour,
		text: values[i] === null ? "–" : chart.format(Number(values[i])),
	}));
	return chart.total
		? [{ name: chart.total, colour: "", text: chart.format(sum(values.map(Number))) }, ...list]
		: list;
}
