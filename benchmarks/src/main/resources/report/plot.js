'use strict';
// Axes, titles and legends. All are inside the chart, so that a saved or printed chart has them.
// Colours are Okabe and Ito's. Colours, dashes and marks repeat after 7, 5 and 6 lines, so 210 lines have keys of their own.

const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', null];
const DASHES = ['solid', [6, 3], [2, 2], [8, 3, 2, 3], [12, 3]];
const MARKS = ['circle', 'rect', 'triangle', 'diamond', 'path://M0 0h8l-4 7z', 'path://M3 0h2v3h3v2H5v3H3V5H0V3h3z'];
const FONT = '12px sans-serif';
const LINE = 16;

const drawings = new Map();
const ruler = document.createElement('canvas').getContext('2d');
const theme = name => getComputedStyle(document.documentElement).getPropertyValue('--' + name).trim();
const digits = (value, count = 4) => Number(value.toPrecision(count)).toLocaleString('en-US', { maximumFractionDigits: 9 });
const brief = value => value >= 1e6 ? digits(value / 1e6) + ' M' : digits(value);
const range = (from, to) => Array.from({ length: Math.max(0, to - from + 1) }, (unused, at) => from + at);
const extent = values => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);

// ECharts takes a string from a formatter as HTML, so tooltips are built as nodes.
const tooltip = lines => element('div', { style: 'white-space: normal; max-width: 280px; font-size: 12px' }, ...lines.map(line => element('div', {}, line)));

function widthOf(text, font = FONT) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

function wrap(text, width, font) {
  const lines = [''];
  for (const word of text.match(/\S{1,24}\s*/gu) ?? []) {
    if (lines.at(-1) && widthOf(lines.at(-1) + word.trimEnd(), font) > width) lines.push('');
    lines[lines.length - 1] += word;
  }
  return lines.map(line => line.trimEnd());
}

function sizeName(bytes) {
  let unit = 0;
  while (bytes >= 1024 && bytes % 1024 === 0 && unit < 4) [bytes, unit] = [bytes / 1024, unit + 1];
  return bytes + ' ' + ['B', 'KiB', 'MiB', 'GiB', 'TiB'][unit];
}

// An axis has a title, a function that places a value, and ticks(most), which gives at most so many [value, label].

function roundSteps(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const count = step => Math.ceil(high / step) - Math.floor(low / step) + 1;
  const step = [1, 2, 5, 10, 20, 50].map(digit => digit * power).find(it => count(it) <= most);
  return range(Math.floor(low / step), Math.ceil(high / step)).map(at => at * step);
}

function linearAxis(title, values) {
  return { title, place: value => value, ticks: most => roundSteps(0, Math.max(1e-3, extent(values)[1]), most).map(it => [it, brief(it)]) };
}

// It spans a factor of 1.3 at least, or noise would look like change.
function logAxis(title, values) {
  const [least, greatest] = extent(values);
  const margin = Math.max(1.02, Math.sqrt(1.3 * least / greatest));
  const [low, high] = [least / margin, greatest * margin];
  const powers = range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)));
  const ticks = most => {
    const even = roundSteps(low, high, most);
    const all = powers.flatMap(power => [1, 2, 5].map(digit => digit * 10 ** power));
    const fine = all.slice(all.findLastIndex(it => it <= low), all.findIndex(it => it >= high) + 1);
    const stride = Math.ceil((powers.length - 1) / (most - 1));
    return high / low < 3 && even[0] > 0 && even.at(-1) / even[0] <= 3 ? even : fine.length <= most ? fine
      : range(0, Math.ceil((powers.length - 1) / stride)).map(at => 10 ** (powers[0] + at * stride));
  };
  return { title, place: Math.log10, ticks: most => ticks(most).map(it => [it, brief(it)]) };
}

// An empty message stands one step before a single byte.
function doublingAxis(title, values, label) {
  const place = value => value ? Math.log2(value) : -1;
  const [low, high] = extent(values).map((end, at) => (at ? Math.ceil : Math.floor)(place(end)));
  const [first, last] = low < high ? [low, high] : [Math.max(-1, low - 1), high + 1];
  return { title, place, ticks: most => {
    const stride = Math.ceil((last - first) / (most - 1));
    return range(0, Math.ceil((last - first) / stride)).map(at => Math.floor(2 ** (first + at * stride))).map(it => [it, label(it)]);
  } };
}

function keyOf(index) {
  const color = COLOURS[index % COLOURS.length] ?? theme('ink');
  return { color, symbol: MARKS[index % MARKS.length], lineStyle: { color, type: DASHES[index % DASHES.length], width: 1.6 } };
}

// Each bar is [x, low, high], as placed.
function bars(name, color, data) {
  const renderItem = ({ coordSys }, api) => {
    const [[x1, y1], [x2, y2]] = [1, 2].map(end => api.coord([api.value(0), api.value(end)]));
    const inside = y => Math.max(coordSys.y, Math.min(coordSys.y + coordSys.height, y));
    return { type: 'line', shape: { x1, y1: inside(y1), x2, y2: inside(y2) }, style: { stroke: color, lineWidth: 1.5 } };
  };
  return { type: 'custom', name, color, silent: true, renderItem, data, tooltip: { show: false } };
}

const flags = (color, data) => ({ silent: true, symbol: 'none', lineStyle: { color, type: 'dotted', width: 1.5 }, label: { show: false }, data });

// A chart is drawn anew whenever its width or the colours change. Its option() gives its height too.
function addChart(parent, option, className = 'chart') {
  const node = add(parent, 'div', { className });
  const chart = echarts.init(node, null, { height: 300, devicePixelRatio: Math.max(2, devicePixelRatio) });
  const draw = () => {
    const { height, title, ...rest } = option(node.clientWidth);
    const text = { color: theme('ink'), fontFamily: 'sans-serif' };
    chart.resize({ width: node.clientWidth, height });
    chart.setOption({ animation: false, backgroundColor: theme('paper'), textStyle: text,
      title: { text: title.join('\n'), padding: [6, 0], textStyle: { ...text, fontSize: 13, lineHeight: LINE } },
      toolbox: { show: !document.documentElement.classList.contains('print'), right: 0, showTitle: false, feature: { saveAsImage: { name: 'linkgauge', pixelRatio: 3 } } },
      ...rest }, true);
  };
  new ResizeObserver(() => node.clientWidth && node.clientWidth !== chart.getWidth() && draw()).observe(node);
  drawings.set(chart, draw);
  draw();
  return { chart, draw };
}

function clearCharts(parent) {
  [...drawings.keys()].filter(chart => parent.contains(chart.getDom())).forEach(chart => { drawings.delete(chart); chart.dispose(); });
  parent.replaceChildren();
}

const redrawAll = () => drawings.forEach(draw => draw());
const titleLines = (text, width) => wrap(text, width - 32, 'bold 13px sans-serif');

// ECharts spaces its ticks evenly, so ticks and grid are marked lines on plain axes. An item of a series has its tooltip's lines.
function plot(parent, title, x, y, makeSeries, trigger = 'axis') {
  addChart(parent, width => {
    const series = makeSeries();
    const names = [...new Set(series.map(it => it.name).filter(Boolean))];
    const labels = new Map(names.map(name => [name, wrap(name, width - 60)]));
    const column = 62 + Math.max(0, ...[...labels.values()].flat().map(it => widthOf(it)));
    const perRow = Math.max(1, Math.floor((width - 8) / column));
    const rows = range(0, Math.ceil(names.length / perRow) - 1).map(row => names.slice(row * perRow, (row + 1) * perRow));
    const legendHeight = rows.reduce((sum, row) => sum + 4 + LINE * Math.max(...row.map(name => labels.get(name).length)), 0);
    const heading = titleLines(title, width);
    const [top, plotHeight] = [22 + LINE * heading.length, width < 400 ? 200 : 260];
    const [xTicks, yTicks] = [x.ticks(Math.max(3, Math.floor((width - 100) / (x.labelWidth ?? 56)) + 1)), y.ticks(8)];
    const left = 34 + Math.max(...yTicks.map(([, label]) => widthOf(label)));
    const axis = ({ title: name, place }, ticks, nameGap) => ({ type: 'value', name, nameGap, nameLocation: 'middle',
      min: place(ticks[0][0]), max: place(ticks.at(-1)[0]), axisLabel: { show: false }, axisTick: { show: false }, splitLine: { show: false }, axisLine: { show: false } });
    const grid = (along, { place }, ticks) => ticks.map(([value, label]) => ({ [along]: place(value), label: { formatter: () => label, distance: 8 } }));
    return { title: heading, height: top + plotHeight + 52 + legendHeight,
      grid: { left, right: 36, top, height: plotHeight }, markLine: { z: 1 },
      xAxis: axis(x, xTicks, 28), yAxis: axis(y, yTicks, left - 16),
      legend: { data: rows.flatMap(row => [...row, '']), top: top + plotHeight + 46, left: 0, padding: 2, itemWidth: 36, itemHeight: 10, itemGap: 4,
        formatter: name => labels.get(name).join('\n'), textStyle: { color: theme('ink'), lineHeight: LINE, padding: [0, 10, 0, 0] } },
      tooltip: { trigger, confine: true, formatter: items => tooltip([items].flat().flatMap(item => item.data.lines ?? [])) },
      series: [...series, { type: 'line', markLine: { silent: true, symbol: 'none', precision: 20, lineStyle: { color: theme('rule'), type: 'solid' },
        label: { position: 'start', color: theme('faint'), textBorderWidth: 0 }, data: [...grid('xAxis', x, xTicks), ...grid('yAxis', y, yTicks)] } }] };
  });
}
