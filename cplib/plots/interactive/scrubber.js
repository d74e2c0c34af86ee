export default ({ shown, images, cursor, readout, texts }, slider) => {
  const frame = Math.round(slider.value);
  shown.data = { image: [images[frame]] };
  cursor.location = frame;
  readout.text = texts[frame];
};
