# The second stage of models/g1.onnx, after 6 million samples with the defaults.
learning:
  critic_rate: [8.0e-4, 2.0e-4]
  max_kl: [0.04, 0.015]
  noise: [0.36, 0.22]
  settled_noise: [0.5, 0.35]
pushes:
  top_level: 2.1
  level_step: 0.012
  gentle_share: 0.14
reward:
  contact: 0.35
