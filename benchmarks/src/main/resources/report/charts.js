'use strict';
// The line charts. Which figures share one, and what it is called, is decided in Chart.java.

const TIMES = { mean: 'Mean', median: 'Median', p99: 'p99', p999: 'p99.9' };
const MOST_NAMED_LINES = 12;

// A line has the same key in every chart.
const lineNames = [];
const keyByName = name => keyOf(lineNames.includes(name) ? lineNames.indexOf(name) : lineNames.push(name) - 1);
const addGrid = parent => add(parent, 'div', { className: 'charts' });

function drawCurves(parent, { title, across, curves }) {
  const marks = curves.flatMap(curve => curve.marks);
  const xs = marks.map(mark => mark.x);
  const label = { size: sizeName, load: it => digits(it) + ' MB/s of load' }[across] ?? (it => `${it} ${across}`);
  const x = across === 'load' ? linearAxis('Load achieved (MB/s)', xs)
    : doublingAxis({ size: 'Message size', ranks: 'Ranks', pairs: 'Concurrent pairs' }[across], xs, across === 'size' ? sizeName : String);
  // Two forks can give an interval of many decades, which would flatten the curves.
  const y = logAxis(title.match(/\(([^(]*)\)$/)[1], marks.flatMap(mark => [mark.y, Math.max(mark.low ?? mark.y, mark.y / 2), Math.min(mark.high ?? mark.y, 2 * mark.y)]));
  plot(parent, title, x, y, () => curves.flatMap(({ name, marks, cliffs }) => {
    const key = keyByName(name);
    const item = mark => ({ value: [x.place(mark.x), y.place(mark.y)],
      ...(mark.disturbed_by && { itemStyle: { color: theme('paper'), borderColor: key.color, borderWidth: 1.5 } }),
      lines: [`${name}, ${label(mark.x)}: ${digits(mark.y)} ${y.title}` + (mark.low ? ` (${digits(mark.low)} to ${digits(mark.high)})` : '')
        + (mark.disturbed_by && `, disturbed: ${mark.disturbed_by}`)] });
    return [{ type: 'line', name, ...key, symbolSize: 7, data: marks.map(item), markLine: flags(key.color, cliffs.map(size => ({ xAxis: x.place(size) }))) },
      bars(name, key.color, marks.filter(mark => mark.low).map(mark => [x.place(mark.x), y.place(mark.low), y.place(mark.high)]))];
  }));
}

function showCurves(across, title) {
  const charts = page.charts.filter(chart => chart.across === across);
  if (!charts.length) return;
  const chapter = addChapter(across, title);
  const times = Object.keys(TIMES).filter(time => across !== 'load' && charts.some(chart => chart.quantity === time));
  // A stream is judged by its bandwidth, so its time comes last.
  const late = chart => Number(chart.title.includes('time per message'));
  const draw = addChoice(chapter, 'Statistic of the times', times.map(time => TIMES[time]), chosen => {
    clearCharts(grid);
    charts.filter(chart => !times.includes(chart.quantity) || chart.quantity === times[chosen])
      .sort((a, b) => late(a) - late(b)).forEach(chart => drawCurves(grid, chart));
  });
  const grid = addGrid(chapter);
  draw();
  add(chapter, 'p', { className: 'hint' }, 'Bars are 95% intervals over forks, and hollow marks were disturbed. MB is 10⁶ bytes.'
    + (charts.some(chart => chart.curves.some(curve => curve.cliffs.length)) ? ' Dotted vertical lines are protocol cliffs.' : ''));
}

function drawDistributions(parent, time, shapes) {
  const at = `at ${sizeName(shapes[0].size)}`;
  const percentile = oneIn => Number((100 - 100 / oneIn).toFixed(Math.ceil(Math.log10(oneIn)))) + '%';
  const along = (part, index) => shapes.flatMap(shape => shape.samples[part].map(pair => pair[index]));
  const lines = (part, x, y, say) => () => shapes.map(({ name, samples }) => ({ type: 'line', name, ...keyByName(name), symbolSize: 4,
    data: samples[part].map(([a, b]) => ({ value: [x.place(a), y.place(b)], lines: [`${name}, ${say(a, b, samples.samples)}`] })),
    ...(part === 'histogram' && { step: 'middle', areaStyle: { opacity: 0.15 }, showSymbol: false }) }));
  const [times, shares] = [logAxis('µs, up to p99.9', along('histogram', 0)), linearAxis('% of samples', along('histogram', 1))];
  plot(parent, `${time} ${at}: histogram`, times, shares,
    lines('histogram', times, shares, (us, share, count) => `${digits(us, 3)} µs: ${digits(share, 3)}% of ${digits(count, 9)} samples`));
  const nines = Math.max(1, Math.ceil(Math.log10(extent(along('tail', 0))[1])));
  const percentiles = { title: 'Percentile', place: Math.log10, labelWidth: 64, ticks: most => {
    const stride = Math.ceil(nines / (most - 1));
    return range(0, Math.ceil(nines / stride)).map(step => [10 ** (step * stride), percentile(10 ** (step * stride))]);
  } };
  const tail = logAxis('µs', along('tail', 1));
  plot(parent, `${time} ${at}: tail`, percentiles, tail, lines('tail', percentiles, tail, (oneIn, us) => `${percentile(oneIn)}: ${digits(us)} µs`));
}

function showDistributions(chapter) {
  const sizes = [...new Set(page.distributions.map(shape => shape.size))].sort((a, b) => a - b);
  const draw = addChoice(chapter, 'Message size', sizes.map(sizeName), chosen => {
    clearCharts(grid);
    const shapes = page.distributions.filter(shape => shape.size === sizes[chosen]);
    new Set(shapes.map(shape => shape.time)).forEach(time => drawDistributions(grid, time, shapes.filter(shape => shape.time === time)));
  });
  const grid = addGrid(chapter);
  draw();
}

function drawRatios(parent, dots, threshold) {
  if (!dots.length) return;
  const grid = addGrid(parent);
  const keys = { slower: ['bad', 'triangle'], faster: ['good', MARKS[4]], same: ['link', 'circle'], inconclusive: ['warning', 'diamond'], 'no verdict': ['faint', 'rect'] };
  for (const sweep of new Set(dots.map(dot => dot.sweep))) {
    const own = dots.filter(dot => dot.sweep === sweep);
    const x = doublingAxis('Message size', own.map(dot => dot.size), sizeName);
    const y = logAxis('Time, new over base', [1 + threshold, 1 / (1 + threshold), ...own.map(dot => dot.ratio)]);
    const placed = ratio => y.place(Math.max(1e-9, Math.min(1e9, ratio)));
    plot(grid, sweep, x, y, () => [
      ...Object.entries(keys).flatMap(([name, [colour, symbol]]) => {
        const shown = own.filter(dot => dot.verdict === name);
        return !shown.length ? [] : [{ type: 'scatter', name, symbol, symbolSize: 10, color: theme(colour),
          data: shown.map(dot => ({ value: [x.place(dot.size), y.place(dot.ratio)], lines: [`${sizeName(dot.size)}, ${dot.figure}: ${dot.ratio.toFixed(3)}, ${name}`] })) },
        bars(name, theme(colour), shown.map(dot => [x.place(dot.size), placed(dot.low), placed(dot.high)]))];
      }),
      { type: 'line', markArea: { silent: true, itemStyle: { color: '#0072b222' }, data: [[{ yAxis: -y.place(1 + threshold) }, { yAxis: y.place(1 + threshold) }]] } }]);
  }
  add(parent, 'p', { className: 'hint' }, 'A dot is the figure that gave its point the verdict. The shaded band is the threshold, and above it is slower.');
}

function showHistory(chapter, { runs, panels }) {
  const times = runs.map(run => Date.parse(run.started));
  const span = Math.max(4000, times.at(-1) - times[0]);
  const label = time => new Date(time).toISOString().slice(...span > 5 * 864e5 ? [0, 10] : span > 36e5 ? [5, 16] : [11, 19]).replace('T', ' ');
  const x = { title: 'Start of the run (UTC)', place: time => (time - times[0]) / span, labelWidth: 96,
    ticks: most => range(0, most - 1).map(at => times[0] + span * at / (most - 1)).map(time => [time, label(time)]) };
  const grid = addGrid(chapter);
  for (const { title, figure, unit, lines } of panels) {
    const y = logAxis(unit, lines.flatMap(line => line.values.filter(Boolean)));
    const named = lines.length <= MOST_NAMED_LINES ? lines : lines.filter(line => line.changes.length).slice(0, MOST_NAMED_LINES);
    plot(grid, `${figure} (${unit}): ${title}`, x, y, () => lines.map(line => {
      const key = named.includes(line) ? { name: line.name, z: 3, ...keyOf(named.indexOf(line)) }
        : { name: `${lines.length - named.length} ${named.length ? 'others' : 'without a change'}`, color: '#8c98a6', symbol: 'circle', lineStyle: { width: 0.5 } };
      const change = run => line.changes.find(it => it.run === run);
      return { type: 'line', ...key, symbolSize: runs.length > 40 ? 2 : 6, showAllSymbol: true, showSymbol: named.includes(line) || runs.length <= 40 || line.changes.length > 0,
        data: line.values.flatMap((value, run) => !value ? [] : [{ value: [x.place(times[run]), y.place(value)], ...(change(run) && { symbolSize: 13 }),
          lines: [`${line.name}: ${digits(value)} ${unit}`, `${runs[run].name}: ${runs[run].verdict}`] }]),
        markLine: flags(key.color, line.changes.map(({ run }) => ({ xAxis: x.place(times[run]) }))) };
    }), 'item');
  }
  add(chapter, 'p', { className: 'hint' }, 'A large mark on a dotted line is the first run after a change.');
  addTable(add(chapter, 'details', {}, element('summary', {}, 'The runs')), { headings: ['run', 'started', 'verdict'], sentences: [],
    rows: runs.map(run => [run.name, run.started, run.verdict]).reverse() });
}
