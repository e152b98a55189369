import t from 'tap';
import { Engine } from '../dist/engine/engine.js';
import { runWithPauses } from '../dist/engine/source.js';
import { atOnce } from '../dist/readers/steps.js';
import { routine } from './support/index.js';

function engineWithLog() {
  const engine = new Engine();
  engine.write(`${routine(2000)}error: the first fault\n`);
  return engine;
}

const pausesIn = (engine) => [...engine.reportInSteps()].length;

t.test('a report in steps is the same, though another is made in each pause', async (t) => {
  const engine = engineWithLog();
  t.ok(pausesIn(engine) > 3);
  const steps = engine.reportInSteps();
  let step;
  while (!(step = steps.next()).done) engine.report({ budget: 500 });
  t.same(step.value, engineWithLog().report());
});

t.test('input that comes in any pause is in the report, with its counts', async (t) => {
  const more = 'error: the first fault\nfatal: a later fault\n';
  const whole = engineWithLog();
  whole.write(more);
  t.match(whole.report().text, 'a later fault');
  for (let pauses = pausesIn(engineWithLog()); pauses > 0; pauses--) {
    const engine = engineWithLog();
    const steps = engine.reportInSteps();
    for (let done = 0; done < pauses; done++) steps.next();
    engine.write(more);
    t.same(atOnce(steps), whole.report());
  }
});

t.test('the event loop runs between steps, so an abort stops them', async (t) => {
  const controller = new AbortController();
  setImmediate(() => controller.abort(new Error('enough')));
  function* endless() {
    for (;;) yield;
  }
  await t.rejects(runWithPauses(endless(), controller.signal), { message: 'enough' });
});
