// Making elements. Strings only ever become text nodes, so logged text cannot become markup.

/** @typedef {Record<string, string | number | boolean>} Attributes */
/** @typedef {Node | string | false} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, String(value));
	for (const child of children) if (child !== false) element.append(child);
	return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function html(tag, attributes = {}, ...children) {
	return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
	return furnish(
		document.createElementNS("http://www.w3.org/2000/svg", tag),
		attributes,
		children,
	);
}

/** @param {string} selector Of an element of page.html. */
function part(selector) {
	return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * A style that gives an element and its children a colour of page.css.
 * @param {string} colour
 */
function tone(colour) {
	return `--tone:var(--${colour});`;
}

/** @param {Attributes} attributes @param {string} text @param {() => void} act */
function button(attributes, text, act) {
	const element = html("button", { type: "button", ...attributes }, text);
	element.addEventListener("click", act);
	return element;
}

/**
 * @param {string} name
 * @param {string[]} labels
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
function choices(name, labels, chosen, choose) {
	return html(
		"div",
		{ class: "choices", role: "radiogroup", "aria-label": name },
		...labels.map((label, i) => {
			const input = html("input", { type: "radio", name, autocomplete: "off" });
			input.checked = i === chosen;
			input.addEventListener("change", () => choose(i));
			return html("label", {}, input, label);
		}),
	);
}

/** @param {string} text */
function capitalized(text) {
	return text[0].toUpperCase() + text.slice(1);
}

/** @typedef {{name: string, class?: string}} Heading */

/**
 * The first cell heads its row.
 * @param {string} name
 * @param {Heading[]} headings
 * @param {Child[][]} rows
 */
function table(name, headings, rows) {
	/** @param {Child} cell @param {number} i */
	const cellOf = (cell, i) =>
		i === 0
			? html("th", { scope: "row" }, cell)
			: html("td", { class: headings[i].class ?? "" }, cell);
	return html(
		"table",
		{ "aria-label": name },
		html(
			"thead",
			{},
			html(
				"tr",
				{},
				...headings.map((heading) =>
					html("th", { scope: "col", class: heading.class ?? "" }, heading.name),
				),
			),
		),
		html("tbody", {}, ...rows.map((cells) => html("tr", {}, ...cells.map(cellOf)))),
	);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Child[]} controls
 * @param {Child[]} children
 */
function addSection(id, title, controls, ...children) {
	return part("main").appendChild(
		html(
			"section",
			{ id, "aria-label": title },
			html("div", { class: "bar" }, html("h2", {}, title), ...controls),
			...children,
		),
	);
}
