# Made by `push-recovery import`. Every value is a guess that you may change.
name: robot
urdf: robot.reduced.urdf  # masses, limits and collision shapes
torso: hub
feet: [a6, b6]  # left, right
shins: [a4, b4]
foot_sensors: false  # without them, joint efforts give the forces

# The left sole, in m: its length and width, and its middle in the foot's frame.
sole: {size: [0.2, 0.08], middle: [0.03, 0.0, -0.05]}

# The policy's joints. Angles are in rad, kp in N·m/rad and kd in N·m·s/rad.
drives:
  to_b1: {stance: 0.0, kp: 72.0, kd: 3.7, action_scale: 0.3}
  to_b2: {stance: 0.0, kp: 170.0, kd: 8.6, action_scale: 0.25}
  to_b3: {stance: -0.344, kp: 190.0, kd: 9.8, action_scale: 0.45}
  to_b4: {stance: 0.7, kp: 190.0, kd: 9.8, action_scale: 0.45}
  to_b6: {stance: -0.356, kp: 72.0, kd: 3.7, action_scale: 0.3}
  to_a1: {stance: 0.0, kp: 72.0, kd: 3.7, action_scale: 0.3}
  to_a2: {stance: 0.0, kp: 170.0, kd: 8.6, action_scale: 0.25}
  to_a3: {stance: -0.344, kp: 190.0, kd: 9.8, action_scale: 0.45}
  to_a4: {stance: 0.7, kp: 190.0, kd: 9.8, action_scale: 0.45}
  to_a6: {stance: -0.356, kp: 72.0, kd: 3.7, action_scale: 0.3}

# All other joints are locked: at these angles, or else as near to zero as they go.
locked: {to_p1: -1.301, to_q1: 1.301}
