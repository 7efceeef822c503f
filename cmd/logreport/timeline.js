// Charts of the same buckets: they show one stretch of time, and share a cursor.

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * How many buckets fit across the page.
 * @param {Grain} grain
 */
function capacity(grain) {
	const fitting = clamp(Math.floor(part("main").clientWidth / 3), 72, 372);
	return grain === "hour" ? Math.min(fitting - (fitting % 24), 14 * 24) : fitting;
}

class Timeline {
	/** @param {string} name */
	constructor(name) {
		this.name = name;
		this.axis = new Axis("day", []);
		/** @type {Bucket[]} Those that are shown, from the slot this.first on. */
		this.buckets = [];
		this.first = 0;
		this.cursor = 0;
		this.width = 0;
		/** @type {{chart: Chart, plot: HTMLElement, band: HTMLElement}[]} */
		this.views = [];
		this.tip = html("div", { class: "tip" });
		this.period = html("span", { class: "note", "aria-live": "polite" });
		this.slider = html("input", {
			type: "range",
			min: 0,
			"aria-label": `${name}: period shown`,
		});
		this.slider.addEventListener("input", () => this.draw(this.slider.valueAsNumber));
		this.earlier = button({ "aria-label": "Earlier" }, "‹", () =>
			this.draw(this.first - this.buckets.length),
		);
		this.later = button({ "aria-label": "Later" }, "›", () =>
			this.draw(this.first + this.buckets.length),
		);
		this.pan = html("div", { class: "pan" }, this.earlier, this.slider, this.later);
		this.panels = html("div", { class: "panels" });
		this.numbers = html("div", {
			class: "panel scroller",
			tabindex: 0,
			role: "group",
			"aria-label": `${name}: numbers`,
		});
		this.details = html("details", {}, html("summary", {}, "Show the numbers"), this.numbers);
		this.details.addEventListener("toggle", () => this.tabulate());
		addEventListener(
			"resize",
			() => this.width !== this.panels.clientWidth && this.draw(this.first),
		);
	}

	/** @param {Chart[]} charts */
	setCharts(charts) {
		this.views = charts.map((chart) => ({
			chart,
			band: html("div", { class: "cursor" }),
			plot: html("div", {
				class: "plot",
				tabindex: 0,
				role: "slider",
				"aria-label": chart.title,
			}),
		}));
		this.panels.replaceChildren(
			...this.views.map(({ chart, plot }) => {
				this.listen(plot);
				const legend = html(
					"ul",
					{ class: "legend" },
					...chart.series.map(({ name, colour }) =>
						html("li", { class: "keyed", style: tone(colour) }, name),
					),
				);
				return html(
					"figure",
					{ class: chart.isWide ? "panel wide" : "panel" },
					html(
						"figcaption",
						{},
						html("h3", {}, chart.title),
						chart.series.length > 1 && legend,
					),
					plot,
				);
			}),
		);
	}

	/**
	 * Shows the latest buckets, or if the reader has gone back, those around that time.
	 * @param {Axis} axis
	 */
	setAxis(axis) {
		const hasGoneBack = this.first + this.buckets.length < this.axis.length;
		const middle =
			hasGoneBack && axis.distance(axis.at(0), this.buckets[this.buckets.length >> 1]);
		this.axis = axis;
		this.draw(middle === false ? Infinity : middle - (capacity(axis.grain) >> 1));
	}

	/** @param {HTMLElement} plot */
	listen(plot) {
		/** @param {PointerEvent} event */
		const follow = (event) => {
			const { left, width } = plot.getBoundingClientRect();
			this.point(Math.floor(((event.clientX - left) / width) * this.buckets.length), plot);
		};
		plot.addEventListener("pointermove", follow);
		plot.addEventListener("pointerdown", follow);
		plot.addEventListener(
			"pointerleave",
			(event) => event.pointerType === "mouse" && this.point(this.cursor, null),
		);
		plot.addEventListener("focus", () => this.point(this.cursor, plot));
		plot.addEventListener("blur", () => this.point(this.cursor, null));
		plot.addEventListener("keydown", (event) => {
			const count = this.buckets.length;
			const step = {
				ArrowLeft: -1,
				ArrowDown: -1,
				ArrowRight: 1,
				ArrowUp: 1,
				PageDown: -count,
				PageUp: count,
				Home: -Infinity,
				End: Infinity,
			}[event.key];
			if (event.key === "Escape") this.point(this.cursor, null);
			if (step === undefined || event.altKey || event.metaKey) return;
			event.preventDefault();
			const slot = clamp(this.first + this.cursor + step, 0, this.axis.length - 1);
			if (slot < this.first || slot >= this.first + count) this.draw(this.first + step);
			this.point(slot - this.first, plot);
		});
	}

	/** @param {number} first The slot to start from, if so many follow it. */
	draw(first) {
		const { grain, length } = this.axis;
		const count = Math.min(length, capacity(grain));
		this.width = this.panels.clientWidth;
		this.first = clamp(first, 0, length - count);
		this.buckets = this.axis.range(this.first, count);
		this.period.textContent = asPeriod(this.buckets[0], this.buckets[count - 1], grain);
		this.pan.hidden = count === length;
		furnish(
			this.slider,
			{ max: length - count, "aria-valuetext": this.period.textContent },
			[],
		);
		this.slider.valueAsNumber = this.first;
		this.earlier.ariaDisabled = String(this.first === 0);
		this.later.ariaDisabled = String(this.first === length - count);
		for (const { chart, plot, band } of this.views)
			plot.replaceChildren(...plotParts(chart, this.buckets, grain, plot.clientWidth), band);
		this.point(count - 1, null);
		this.tabulate();
	}

	/**
	 * Moves the cursor, which is seen only while a plot is active.
	 * @param {number} index
	 * @param {HTMLElement | null} active
	 */
	point(index, active) {
		const count = this.buckets.length;
		this.cursor = clamp(index, 0, count - 1);
		const bucket = this.buckets[this.cursor];
		const time = asBucket(bucket, this.axis.grain);
		this.tip.remove();
		for (const { chart, plot, band } of this.views) {
			const list = readings(chart, bucket.row);
			furnish(
				plot,
				{
					"aria-valuemax": this.axis.length - 1,
					"aria-valuenow": this.first + this.cursor,
					"aria-valuetext": `${time}: ${list.map(({ name, text }) => `${name} ${text}`).join(", ")}`,
				},
				[],
			);
			furnish(
				band,
				{ style: `left:${(100 * this.cursor) / count}%;width:${100 / count}%` },
				[],
			).hidden = !active;
			if (plot !== active) continue;
			this.tip.replaceChildren(
				html("b", {}, time),
				...list.map(({ name, colour, text }) =>
					html(
						"p",
						{},
						html("span", colour ? { class: "keyed", style: tone(colour) } : {}, name),
						html("b", {}, text),
					),
				),
			);
			plot.append(this.tip);
			const beside =
				this.cursor < count / 2
					? band.offsetLeft + band.offsetWidth + 8
					: band.offsetLeft - this.tip.offsetWidth - 8;
			this.tip.style.left = `${clamp(beside, -48, plot.clientWidth - this.tip.offsetWidth)}px`;
		}
	}

	tabulate() {
		if (!this.details.open) return;
		const { grain } = this.axis;
		/**
		 * Charts may share a series.
		 * @param {Row} row
		 */
		const cellsOf = (row) =>
			new Map(
				this.views.flatMap(({ chart }) =>
					readings(chart, row).map(
						({ name, text }) => /** @type {[string, string]} */ ([name, text]),
					),
				),
			);
		this.numbers.replaceChildren(
			table(
				this.name,
				[capitalized(grain), ...cellsOf({}).keys()].map((name) => ({ name })),
				this.buckets.map((bucket) => [
					asBucket(bucket, grain),
					...cellsOf(bucket.row).values(),
				]),
			),
		);
	}
}

/** @param {Axis} axis @param {string} what */
function cutNote(axis, what) {
	return `To keep this file small, ${what} before ${asTime(axis.at(0), axis.grain)} are left out. The totals include them.`;
}
