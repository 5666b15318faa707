# The next 15 million, in two processes, with ever smaller steps and less noise.
learning:
  environments: 384
  critic_rate: [1.0e-3, 2.0e-4]
  max_kl: [0.045, 0.015]
  noise: [0.42, 0.22]
  settled_noise: [0.6, 0.4]
pushes:
  top_level: 1.65
  level_step: 0.012
