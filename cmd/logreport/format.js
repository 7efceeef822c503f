// Numbers, times and logged text, as the page spells them.

/** @typedef {(value: number) => string} Format */

const WHOLE = new Intl.NumberFormat("en-US");
const BRIEF = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const ROUNDED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const EXACT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 12 });
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const WEEKDAYS = "Sun Mon Tue Wed Thu Fri Sat".split(" ");

/** @type {Format} */
const asCount = (count) => WHOLE.format(count);
/** @type {Format} */
const asBrief = (count) => BRIEF.format(count);
/** @type {Format} */
const asSeconds = (seconds) =>
	seconds < 0.9995 ? `${ROUNDED.format(seconds * 1000)} ms` : `${ROUNDED.format(seconds)} s`;

/** @type {Format} */
const asExactSeconds = (seconds) =>
	seconds < 1 ? `${EXACT.format(seconds * 1000)} ms` : `${EXACT.format(seconds)} s`;

/** @type {Format} */
function asBytes(bytes) {
	const units = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
	for (; bytes >= 999.5 && units.length > 1; units.shift()) bytes /= 1000;
	return `${ROUNDED.format(bytes)} ${units[0]}`;
}

/**
 * A few never round to none, nor most to all.
 * @type {Format}
 */
function asPercent(share) {
	if (share > 0 && share < 0.001) return "<0.1%";
	return share < 1 && share > 0.999 ? ">99.9%" : `${(100 * share).toFixed(1)}%`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
	return `${asCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Date} wall */
const asDayOfYear = (wall) => `${wall.getUTCDate()} ${MONTHS[wall.getUTCMonth()]}`;
/** @param {Date} wall */
const asClock = (wall) => wall.toISOString().slice(-13, -8);

/** @param {Moment} moment @param {Grain} grain */
function asTime({ wall }, grain) {
	const year = String(wall.getUTCFullYear());
	const day = `${asDayOfYear(wall)} ${year}`;
	const month = `${MONTHS[wall.getUTCMonth()]} ${year}`;
	return { year, month, day, hour: `${day}, ${asClock(wall)}` }[grain];
}

/**
 * The offset tells apart the two hours that a clock shows twice.
 * @param {Moment} moment
 * @param {Grain} grain
 */
function asBucket(moment, grain) {
	const weekday =
		grain === "hour" || grain === "day" ? `${WEEKDAYS[moment.wall.getUTCDay()]} ` : "";
	const offset = grain === "hour" && moment.offset !== "Z" ? ` ${moment.offset}` : "";
	return weekday + asTime(moment, grain) + offset;
}

/** @param {Moment} first @param {Moment} last @param {Grain} grain */
function asPeriod(first, last, grain) {
	return [...new Set([asTime(first, grain), asTime(last, grain)])].join(" – ");
}

/**
 * Spells out the characters that are invisible, or that would reorder their neighbours.
 * @param {unknown} text
 */
function asText(text) {
	return String(text).replace(
		/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
		(character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
	);
}
