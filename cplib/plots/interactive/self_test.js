const SHOWN_MS = 350, BLANK_MS = 450;
let waiting = null; // takes the index of the answer that is pressed

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

// Each of 0 to n - 1, `times` times, in random order.
function shuffled(n, times) {
  const order = Array.from({ length: n * times }, (_, i) => [Math.random(), i % n]);
  return order.sort((a, b) => a[0] - b[0]).map(([, value]) => value);
}

async function run({ images, names, repeats, view, outcome }) {
  const { shown, prompt, start, answers } = view;
  const blank = images[0].slice().fill(0);
  const show = (frame) => {
    const image = frame === null ? new images[0].constructor(blank, images[0].shape) : images[frame];
    shown.data = { image: [image], frame: [frame] };
  };
  const offer = (labels, disabled) =>
    answers.forEach((button, i) => button.setv({ label: labels[i], visible: true, disabled }));
  const answer = (labels) => {
    offer(labels, false);
    return new Promise((resolve) => (waiting = resolve)).finally(() => offer(labels, true));
  };
  start.visible = outcome.curves.visible = false;

  const n = images.length, named = Array(n).fill(0), told = Array(n - 1).fill(0);
  const frames = shuffled(n, repeats[0]), pairs = shuffled(n - 1, repeats[1]);
  for (const [i, frame] of frames.entries()) {
    prompt.text = `Part 1, trial ${i + 1} of ${frames.length}. Which digit is this?`;
    show(frame);
    const choice = await answer(names);
    named[frame] += choice / repeats[0];
    show(null);
    await pause(BLANK_MS / 2);
  }

  const labels = ["The first", "The second"];
  prompt.text = "Part 2. Three images will flash. Is the third the same as the first or the second?";
  const ready = answer(["Ready", ""]);
  answers[1].visible = false;
  await ready;
  for (const [i, pair] of pairs.entries()) {
    prompt.text = `Part 2, trial ${i + 1} of ${pairs.length}. Which was the third the same as?`;
    offer(labels, true);
    const order = shuffled(2, 1), truth = shuffled(2, 1)[0];
    for (const offset of [...order, order[truth]]) {
      await pause(BLANK_MS);
      show(pair + offset);
      await pause(SHOWN_MS);
      show(null);
    }
    const choice = await answer(labels);
    told[pair] += (choice === truth) / repeats[1];
  }

  outcome.named.data = { x: named.map((_, i) => i), y: named };
  outcome.told.data = { x: told.map((_, i) => i + 0.5), y: told };
  prompt.text = "Done. Guessing scores one half. Is your best pair the one where your label flips?";
  answers.forEach((button) => (button.visible = false));
  start.setv({ label: "Again", visible: true });
  outcome.curves.visible = true;
}

export default (args, event) => {
  const pressed = args.view.answers.indexOf(event.origin);
  if (pressed < 0) run(args);
  else waiting(pressed);
};
