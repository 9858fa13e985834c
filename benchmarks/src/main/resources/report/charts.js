'use strict';
// The line charts. Colours are Okabe and Ito's, which colour-blind readers tell apart.

const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000'];
const DASHES = ['solid', 'dashed', 'dotted'];
const hiddenSweeps = new Set();
const redraws = [];

const colourOf = index => COLOURS[index % COLOURS.length];
const digits = (value, count = 4) => Number(value.toPrecision(count)).toLocaleString('en-US', { maximumFractionDigits: 9 });

function sizeName(bytes) {
  let unit = 0;
  while (bytes >= 1024 && bytes % 1024 === 0 && unit < 4) [bytes, unit] = [bytes / 1024, unit + 1];
  return bytes + ' ' + ['B', 'KiB', 'MiB', 'GiB', 'TiB'][unit];
}

function addChart(parent, id, className = 'chart') {
  const node = add(parent, 'div', { id, className });
  const chart = echarts.init(node);
  new ResizeObserver(() => chart.resize()).observe(node);
  return chart;
}

// ECharts takes a string from a formatter as HTML, so tooltips are built as nodes.
const tooltip = lines => element('div', {}, ...lines.map(line => element('div', {}, line)));

function axis(name, gap, more) {
  return { name, nameLocation: 'middle', nameGap: gap, nameTextStyle: { fontSize: 13, color: '#1c2530' },
    axisLine: { show: true, onZero: false }, splitLine: { lineStyle: { color: '#e6eaef' } }, ...more };
}

// Values are plotted as logarithms on a linear axis, which gives full control of its ends and labels.
function logAxis(name, gap, values) {
  const [low, high] = [Math.min(...values, Infinity), Math.max(...values, -Infinity)];
  const steps = high - low < 0.4 ? 10 : high - low < 2 ? 3 : 1;
  const label = log => digits(10 ** log, steps === 1 ? 1 : 2);
  return axis(name, gap, { type: 'value', interval: 1 / steps, axisLabel: { formatter: label },
    ...(values.length && { min: Math.ceil(low * steps - 1) / steps, max: Math.floor(high * steps + 1) / steps }) });
}

// An empty message stands one step before a single byte.
const sizePlace = bytes => bytes ? Math.log2(bytes) : -1;

function sizeAxis(sizes) {
  const min = Math.floor(sizePlace(sizes[0] ?? 1));
  const span = Math.max(1, Math.ceil(sizePlace(sizes.at(-1) ?? 1)) - min);
  const interval = Math.ceil(span / 8);
  return axis('Message size (bytes)', 30, { type: 'value', min, max: min + interval * Math.ceil(span / interval), interval,
    axisLabel: { formatter: place => sizeName(Math.floor(2 ** place)) } });
}

function plot(chart, xAxis, yAxis, series) {
  chart.setOption({ animation: false, xAxis, yAxis, series, grid: { left: 76, right: 40, top: 28, bottom: 52 },
    toolbox: { feature: { saveAsImage: { name: 'linkgauge', pixelRatio: 3 } } },
    tooltip: { trigger: 'item', confine: true, formatter: item => tooltip(item.data.lines) } }, true);
}

function line(index, data, more) {
  const type = DASHES[Math.floor(index / COLOURS.length) % DASHES.length];
  return { type: 'line', data, color: colourOf(index), lineStyle: { type }, symbol: 'circle', symbolSize: 6, ...more };
}

// Each of the marks is [x, low, high].
function band(index, marks) {
  const renderItem = ({ coordSys }, api) => ({ type: 'polygon', style: { fill: colourOf(index), opacity: 0.15 },
    clipPath: { type: 'rect', shape: coordSys },
    shape: { points: [...marks.map(([x, low]) => api.coord([x, low])),
      ...marks.map(([x, , high]) => api.coord([x, high])).reverse()] } });
  return { type: 'custom', silent: true, renderItem, data: marks.slice(0, 1).map(mark => [mark[0], mark[1]]) };
}

const shownSweeps = () => [...page.sweeps.entries()].filter(([index]) => !hiddenSweeps.has(index));
const sorted = numbers => [...new Set(numbers)].sort((a, b) => a - b);

function drawAgainstSize(chart, title, unit, divisor, [value, low, high]) {
  const sizes = sorted(shownSweeps().flatMap(([, sweep]) => sweep.points.map(point => point.size)));
  const log = number => Math.log10(number / divisor);
  const series = [];
  const values = [];
  for (const [index, sweep] of shownSweeps()) {
    const points = sweep.points.filter(point => point.figures[value] > 0);
    values.push(...points.map(point => log(point.figures[value])));
    series.push(band(index, points.filter(point => point.figures[low])
      .map(({ size, figures }) => [sizePlace(size), log(figures[low]), log(figures[high])])));
    series.push(line(index, points.map(({ size, figures }) => ({
      value: [sizePlace(size), log(figures[value])],
      lines: [sweep.name, `${sizeName(size)}: ${digits(figures[value] / divisor)} ${unit}`,
        figures[low] ? `95% interval: ${digits(figures[low] / divisor)} to ${digits(figures[high] / divisor)}` : ''],
    }))));
  }
  plot(chart, sizeAxis(sizes), logAxis(`${title} (${unit})`, 56, values), series);
}

function addLegend(parent) {
  const legend = add(parent, 'div', { className: 'legend' });
  page.sweeps.forEach((sweep, index) => {
    const box = element('input', { type: 'checkbox' });
    box.onchange = () => {
      hiddenSweeps[box.checked ? 'delete' : 'add'](index);
      redraws.forEach(redraw => redraw());
    };
    redraws.push(() => { box.checked = !hiddenSweeps.has(index); });
    add(legend, 'label', {}, box, element('i', { style: 'background:' + colourOf(index) }), sweep.name);
  });
}

function showSweeps(chapter) {
  const figures = [
    ['Mean', 'latency_mean_ns', 'latency_low_ns', 'latency_high_ns'],
    ['Median', 'latency_p50_ns'], ['p99', 'latency_p99_ns'], ['p99.9', 'latency_p999_ns']];
  const choice = addChoice(chapter, 'Latency figure', figures.map(([name]) => name + ' latency'), () => draw());
  const pair = add(chapter, 'div', { className: 'pair' });
  const [latency, bandwidth] = [addChart(pair, 'latency'), addChart(pair, 'bandwidth')];
  function draw() {
    const [name, ...fields] = figures[choice.selectedIndex];
    drawAgainstSize(latency, name + ' one-way latency', 'µs', 1000, fields);
    drawAgainstSize(bandwidth, 'Bandwidth', 'MB/s', 1, ['bandwidth_mb_s', 'bandwidth_low_mb_s', 'bandwidth_high_mb_s']);
  }
  addLegend(chapter);
  redraws.push(draw);
  redraws.forEach(redraw => redraw());
  add(chapter, 'p', { className: 'hint' }, 'Bands are 95% intervals of the mean over forks. MB is 10⁶ bytes.'
    + (page.sweeps.some(sweep => sweep.windowed) ? ' With a window, times are per message, and percentiles are of window means.' : ''));
  for (const sweep of page.sweeps) {
    addTable(add(chapter, 'details', {}, element('summary', {}, 'Figures of ' + sweep.name)), sweep.table);
  }
}

function showDistributions(chapter) {
  const sizes = sorted(page.sweeps.flatMap(sweep => sweep.points.filter(it => it.distribution).map(it => it.size)));
  const choice = addChoice(chapter, 'Message size', sizes.map(sizeName), () => draw());
  const pair = add(chapter, 'div', { className: 'pair' });
  const [histogram, tail] = [addChart(pair, 'histogram'), addChart(pair, 'tail')];
  const percentile = oneIn => Number((100 - 100 / oneIn).toFixed(Math.ceil(Math.log10(oneIn)))) + '%';
  function draw() {
    const shown = shownSweeps().flatMap(([index, { name, points }]) => points
      .filter(point => point.size === sizes[choice.selectedIndex] && point.distribution)
      .map(point => ({ index, name, ...point.distribution })));
    const bars = shown.map(it => line(it.index, it.histogram.map(([us, share]) => ({
      value: [Math.log10(us), share], lines: [it.name, `${digits(us, 3)} µs: ${digits(share, 3)}% of ${digits(it.samples, 9)} samples`],
    })), { step: 'middle', areaStyle: { opacity: 0.2 }, itemStyle: { opacity: 0 } }));
    const tails = shown.map(it => line(it.index, it.tail.map(([oneIn, us]) => ({
      value: [Math.log10(oneIn), Math.log10(us)], lines: [it.name, `${percentile(oneIn)}: ${digits(us)} µs`],
    })), { symbolSize: 4 }));
    const along = (series, at) => series.flatMap(it => it.data.map(item => item.value[at]));
    plot(histogram, logAxis('One-way latency (µs), up to p99.9', 30, along(bars, 0)),
      axis('Share of samples (%)', 56, { type: 'value' }), bars);
    plot(tail, axis('Percentile', 30, { type: 'value', minInterval: 1, axisLabel: { hideOverlap: true, formatter: nines => percentile(10 ** nines) } }),
      logAxis('One-way latency (µs)', 56, along(tails, 1)), tails);
  }
  addLegend(chapter);
  redraws.push(draw);
  redraws.forEach(redraw => redraw());
}

// The figure that decides each point, with its interval, between the lines of the threshold.
function drawRatios(parent, { points, threshold }) {
  if (!points.length) return;
  const colours = { slower: '#c62828', faster: '#00805d', same: '#0072b2', inconclusive: '#c98a00' };
  const marks = points.map(({ key, ratios, verdict }) => {
    const main = key.window > 1 && ratios.find(it => it.metric === 'bandwidth_mb_s') || ratios[0];
    const [ratio, ...ends] = [main.ratio, main.low ?? main.ratio, main.high ?? main.ratio]
      .map(value => main.metric === 'bandwidth_mb_s' ? 1 / value : value);
    return { key, ratio, ends, verdict, colour: colours[verdict] ?? '#5a6675' };
  });
  const reach = 1.5 * Math.max(2 * Math.log10(1 + threshold), ...marks.map(mark => Math.abs(Math.log10(mark.ratio))));
  const within = ratio => Math.max(-reach, Math.min(reach, Math.log10(ratio)));
  const renderItem = ({ dataIndex }, api) => {
    const [[x1, y1], [x2, y2]] = marks[dataIndex].ends.map(end => api.coord([dataIndex, within(end)]));
    return { type: 'line', shape: { x1, y1, x2, y2 }, style: { stroke: marks[dataIndex].colour, lineWidth: 2 } };
  };
  plot(addChart(parent, ''),
    axis('Message size (bytes), sweep by sweep', 30, { type: 'category', data: marks.map(mark => sizeName(mark.key.size_bytes)) }),
    axis('Time, new over base', 56, { type: 'value', min: -reach, max: reach, interval: reach / 3,
      axisLabel: { formatter: log => (10 ** log).toFixed(2) } }),
    [{ type: 'custom', silent: true, renderItem, data: marks.map((mark, at) => [at, 0]) },
      { type: 'scatter', symbolSize: 9,
        markArea: { silent: true, itemStyle: { color: '#0072b218' },
          data: [[{ yAxis: -Math.log10(1 + threshold) }, { yAxis: Math.log10(1 + threshold) }]] },
        data: marks.map(({ key, ratio, verdict, colour }, at) => ({ value: [at, within(ratio)], itemStyle: { color: colour, opacity: 1 },
          lines: [`${key.transport} ${key.pattern} ${sizeName(key.size_bytes)}`, `${ratio.toFixed(3)}: ${verdict ?? 'no verdict'}`] })) }]);
  add(parent, 'p', { className: 'hint' }, 'The shaded band is the threshold. Above it is slower.');
}
