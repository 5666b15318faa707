# The first 5 million samples of models/valkyrie.onnx. docs/results.md has the commands.
learning:
  max_kl: [0.06, 0.045]
  noise: [0.6, 0.42]
  settled_noise: [1.0, 0.6]
pushes:
  top_level: 1.7
