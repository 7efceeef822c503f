// The findings, as findings.c names them, and time cut into slots.

/** @typedef {{columns: string[], rows: any[][], more: boolean}} Section */
/** @typedef {Record<string, Section>} Findings */
/** @typedef {Record<string, any>} Row */
/** @typedef {"hour" | "day" | "month" | "year"} Grain */
/**
 * A reading of the report's clock, held as if that showed UTC, and the clock's offset as written.
 * @typedef {{wall: Date, offset: string}} Moment
 */
/** @typedef {Moment & {row: Row}} Bucket */

const HOUR = 3600e3;
const DAY = 24 * HOUR;
/** @type {Record<Grain, number>} */
const MEAN_LENGTHS = { hour: HOUR, day: DAY, month: 30.436875 * DAY, year: 365.2425 * DAY };
const GRAINS = /** @type {Grain[]} */ (Object.keys(MEAN_LENGTHS));

/** @param {string} base64 @returns {Promise<Findings>} */
function unpack(base64) {
	const gzip = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
	const inflater = new /** @type {any} */ (window).DecompressionStream("gzip");
	return new Response(gzip.stream().pipeThrough(inflater)).json();
}

/** @param {Section} section @returns {Row[]} */
function rowsOf({ columns, rows }) {
	return rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
}

/** @param {Section} section @returns {string[]} */
function textsOf(section) {
	return section.rows.map(([text]) => text ?? "");
}

/** @param {number[]} numbers */
function sum(numbers) {
	return numbers.reduce((a, b) => a + b, 0);
}

/** @param {string} time In ISO 8601. @returns {Moment} */
function momentOf(time) {
	return {
		wall: new Date(time.slice(0, 19) + "Z"),
		offset: time.slice(19).replace(/^[.\d]*/, ""),
	};
}

/** @param {Moment} moment */
function instantOf({ wall, offset }) {
	const [hours = 0, minutes = 0] = offset.slice(1).split(":").map(Number);
	return +wall - (offset[0] === "-" ? -1 : 1) * (hours * HOUR + minutes * 60e3);
}

/** Buckets in order, each in a slot, with slots between for those in which nothing happened. */
class Axis {
	/** @param {Grain} grain @param {Row[]} rows The latest first. */
	constructor(grain, rows) {
		this.grain = grain;
		/** @type {Bucket[]} */
		this.buckets = rows.map((row) => ({ ...momentOf(row.time), row })).reverse();
		let slot = -1;
		this.slots = this.buckets.map(
			(bucket, i) =>
				(slot += Math.max(1, this.distance(this.buckets[i - 1] ?? bucket, bucket))),
		);
		this.length = slot + 1;
	}

	/**
	 * In buckets.
	 * @param {Moment} from
	 * @param {Moment} to
	 */
	distance(from, to) {
		const span =
			this.grain === "hour" ? instantOf(to) - instantOf(from) : +to.wall - +from.wall;
		return Math.round(span / MEAN_LENGTHS[this.grain]);
	}

	/**
	 * An empty slot has an empty row.
	 * @param {number} slot
	 * @returns {Bucket}
	 */
	at(slot) {
		let low = 0;
		for (let high = this.slots.length; high - low > 1;) {
			const middle = (low + high) >> 1;
			[low, high] = this.slots[middle] <= slot ? [middle, high] : [low, middle];
		}
		const before = this.buckets[low];
		const steps = slot - this.slots[low];
		const wall = new Date(before.wall);
		if (this.grain === "hour" || this.grain === "day")
			wall.setTime(+wall + steps * MEAN_LENGTHS[this.grain]);
		else wall.setUTCMonth(wall.getUTCMonth() + steps * (this.grain === "year" ? 12 : 1));
		return steps === 0 ? before : { wall, offset: before.offset, row: {} };
	}

	/** @param {number} first @param {number} count */
	range(first, count) {
		return Array.from({ length: count }, (_, i) => this.at(first + i));
	}
}
