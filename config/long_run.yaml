# For runs of tens of millions of samples: a larger critic, and smaller steps towards the end.
learning:
  environments: 384
  critic_layers: [384, 256, 128]
  critic_rate: [1.0e-3, 2.0e-4]
  max_kl: [0.06, 0.015]
  noise: [0.55, 0.22]
  cg_steps: 15
  cg_damping: 0.05
  fisher_stride: 3
pushes:
  top_level: 1.65
  level_step: 0.012
