'use strict';
// Lays the page out. Labels and host names are the user's, so all text goes through text nodes.

const page = JSON.parse(document.getElementById('data').textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function add(parent, tag, properties = {}, ...children) {
  return parent.appendChild(element(tag, properties, ...children));
}

function addChapter(id, title) {
  add(document.querySelector('nav'), 'a', { href: '#' + id }, title);
  return add(document.querySelector('main'), 'section', { id }, element('h2', {}, title));
}

function addChoice(parent, name, labels, onChange) {
  const select = add(parent, 'select', { ariaLabel: name }, ...labels.map(label => element('option', {}, label)));
  select.onchange = () => onChange(select.selectedIndex);
  return select;
}

function addTable(parent, section) {
  if (section.rows.length) {
    const kind = (text, column) => column < section.first_text_column ? (text.startsWith('SLOW ') ? 'number slower' : 'number')
      : section.headings[column] === 'verdict' ? text.split(':')[0] : '';
    const row = (tag, cells) =>
      element('tr', {}, ...cells.map((text, column) => element(tag, { className: kind(text, column) }, text)));
    const table = add(add(parent, 'div', { className: 'scroll' }), 'table', {}, row('th', section.headings));
    section.rows.forEach(cells => table.append(row('td', cells)));
  }
  section.sentences.forEach(sentence => add(parent, 'p', {}, sentence));
}

function showFindings() {
  const chapter = addChapter('findings', 'Findings');
  const remarks = page.findings.length ? page.findings
    : [{ level: 'good', text: 'None were recorded.' }];
  remarks.forEach(remark => add(chapter, 'p', { className: 'remark ' + remark.level }, remark.text));
}

function showMemory() {
  const chapter = addChapter('memory', 'Memory');
  for (const section of page.memory_tables) {
    add(chapter, 'h3', {}, section.title);
    addTable(chapter, section);
  }
  if (page.memory_tables.length && page.memory.rows.length) add(chapter, 'h3', {}, 'All sweeps');
  addTable(chapter, page.memory);
}

function showComparisons() {
  const chapter = addChapter('comparisons', 'Comparisons');
  for (const { comparison, sections } of page.comparisons) {
    [sections.at(-1), ...sections.slice(0, -1)].forEach((section, index) => {
      add(chapter, 'h3', {}, section.title);
      addTable(chapter, section);
      if (index === 0) drawRatios(chapter, comparison);
    });
  }
}

async function showPage() {
  document.title = page.title + ' – Linkgauge';
  document.querySelector('h1').textContent = page.title;
  showFindings();
  if (page.sweeps.length) showSweeps(addChapter('sweeps', 'Latency and bandwidth'));
  if (page.sweeps.some(sweep => sweep.points[0].distribution)) showDistributions(addChapter('tails', 'Distributions'));
  const heatMap = page.matrices.length ? showHeatMap(addChapter('links', 'Links')) : null;
  if (page.memory.rows.length || page.memory_tables.length) showMemory();
  if (page.loads.rows.length) addTable(addChapter('loads', 'Latency under load'), page.loads);
  if (page.checks.rows.length) addTable(addChapter('checks', 'Verified data'), page.checks);
  if (page.comparisons.length) showComparisons();
  addTable(addChapter('provenance', 'Provenance'), page.provenance);
  await heatMap;
  document.body.dataset.drawn = 'yes';
}
