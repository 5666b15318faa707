# Valkyrie as the published method has it: 11 joints, straight knees, and its kp. Its kd would be
# unstable as a torque, so kd is that of valkyrie.yaml, or as near as stays stable.
name: valkyrie_paper
urdf: valkyrie.urdf
torso: torso
feet: [leftFoot, rightFoot]
shins: [leftKneePitchLink, rightKneePitchLink]
foot_sensors: true

drives:
  torsoPitch:      {stance: 0, kp: 3000, kd: 60,  action_scale: 0.2}
  leftHipRoll:     {stance: 0, kp: 1500, kd: 80,  action_scale: 0.25}
  leftHipPitch:    {stance: 0, kp: 2000, kd: 110, action_scale: 0.45}
  leftKneePitch:   {stance: 0, kp: 2000, kd: 110, action_scale: 0.45}
  leftAnklePitch:  {stance: 0, kp: 2000, kd: 21,  action_scale: 0.2}
  leftAnkleRoll:   {stance: 0, kp: 1500, kd: 11,  action_scale: 0.1}
  rightHipRoll:    {stance: 0, kp: 1500, kd: 80,  action_scale: 0.25}
  rightHipPitch:   {stance: 0, kp: 2000, kd: 110, action_scale: 0.45}
  rightKneePitch:  {stance: 0, kp: 2000, kd: 110, action_scale: 0.45}
  rightAnklePitch: {stance: 0, kp: 2000, kd: 21,  action_scale: 0.2}
  rightAnkleRoll:  {stance: 0, kp: 1500, kd: 11,  action_scale: 0.1}

locked:
  leftShoulderPitch: 0.3
  rightShoulderPitch: 0.3
  leftShoulderRoll: -1.25
  rightShoulderRoll: 1.25
  leftElbowPitch: -0.785
  rightElbowPitch: 0.785
