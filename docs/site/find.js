// The search box. It looks through the pages' whole text, from text.js, and then through Doxygen's
// index of names. Indexes are loaded as scripts, which works from a folder as well as from a server.
"use strict";

const MOST_SECTIONS = 20, MOST_NAMES = 10;

function loadScript(src) {
    return new Promise(done => document.head.append(element("script", {src, onload: done, onerror: done})));
}

function occurrences(text, word) {
    return text.toLowerCase().split(word).length - 1;
}

// Zero unless every word is there. Titles count for most, and the words as a phrase for much. The
// pages that explain things count double.
function score([address, page, heading, text], words) {
    const each = words.map(word => 20 * occurrences(heading || page, word) + 3 * occurrences(page, word) +
                                   Math.min(occurrences(text, word), 6));
    const phrase = words.length > 1 && occurrences(`${heading || page} ${text}`, words.join(" ")) ? 15 : 0;
    const weight = /^(concepts|findings)/.test(address) ? 2 : 1;
    return each.includes(0) ? 0 : weight * each.reduce((sum, part) => sum + part, phrase);
}

function excerpt(text, word) {
    const at = text.toLowerCase().indexOf(word);
    if (at < 0)
        return [text.slice(0, 160)];
    const end = at + word.length;
    const before = text.slice(Math.max(0, at - 70), at).replace(/^\S*\s/, at > 70 ? "… " : "$&");
    const after = text.slice(end, end + 110).replace(/\s\S*$/, end + 110 < text.length ? " …" : "$&");
    return [before, element("mark", {}, text.slice(at, end)), after];
}

function result(href, title, ...detail) {
    return element("a", {href}, element("strong", {}, title), element("span", {}, ...detail));
}

async function findSections(words) {
    if (typeof siteText === "undefined")
        await (findSections.loading ??= loadScript("text.js"));
    return siteText.map(section => [score(section, words), section])
        .filter(([points]) => points).sort((a, b) => b[0] - a[0]).slice(0, MOST_SECTIONS)
        .map(([, [address, page, heading, text]]) =>
            result(address, heading ? `${page} › ${heading}` : page, ...excerpt(text, words[0])));
}

// Doxygen keeps a file for each first letter. An entry is [key, [name, [address, 1, scope]...]].
async function findNames(word) {
    const letter = indexSectionsWithContent[0].indexOf(word[0]);
    if (letter < 0)
        return [];
    await loadScript(`search/all_${letter.toString(16)}.js`);
    const decoded = html => new DOMParser().parseFromString(html, "text/html").body.textContent;
    return searchData.filter(([, [name]]) => name.toLowerCase().startsWith(word))
        .flatMap(([, [name, ...places]]) => places.map(([address, , scope]) => [address.slice(3), name, scope]))
        .filter(([address]) => /_8h\.|^struct|^union/.test(address)).slice(0, MOST_NAMES)
        .map(([address, name, scope]) => result(address, decoded(name), "Reference for common/ ", decoded(scope)));
}

async function search(box, found) {
    const query = box.value;
    const words = query.toLowerCase().split(/\s+/).filter(word => word);
    const results = words.length ? await findSections(words) : [];
    if (words.length === 1)
        results.push(...await findNames(words[0]));
    if (query !== box.value)
        return;
    const summary = results.length ? `Results for “${query}”` : `Nothing matches “${query}”.`;
    found.replaceChildren(element("p", {role: "status"}, summary), ...results);
    found.hidden = !words.length;
}

document.addEventListener("DOMContentLoaded", () => {
    const box = document.getElementById("find"), found = document.getElementById("found");
    const close = () => {
        box.value = "";
        found.hidden = true;
    };
    box.oninput = () => search(box, found);
    found.onclick = event => event.target.closest("a") && close();
    document.getElementById("tree").onclick = found.onclick;
    document.addEventListener("keydown", event => {
        const stops = [box, ...found.querySelectorAll("a")];
        const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
        if (event.key === "/" && event.target !== box)
            box.focus();
        else if (found.hidden)
            return;
        else if (event.key === "Escape")
            close();
        else if (event.key === "Enter" && event.target === box)
            stops[1]?.click();
        else if (step)
            stops[stops.indexOf(event.target) + step]?.focus();
        else
            return;
        event.preventDefault();
    });
});
