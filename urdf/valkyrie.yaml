# NASA's Valkyrie, with legs and waist driven, as models/valkyrie.onnx has it. The legs' kd are as
# high as stays stable as a 1 ms torque. docs/own-robot.md explains each key.
name: valkyrie
urdf: valkyrie.urdf
torso: torso
feet: [leftFoot, rightFoot]
shins: [leftKneePitchLink, rightKneePitchLink]
foot_sensors: true

drives:
  torsoYaw:        {stance: 0.0,  kp: 600,  kd: 30,  action_scale: 0.25}
  torsoPitch:      {stance: 0.05, kp: 1200, kd: 40,  action_scale: 0.2}
  torsoRoll:       {stance: 0.0,  kp: 1200, kd: 40,  action_scale: 0.12}
  leftHipYaw:      {stance: 0.0,  kp: 600,  kd: 36,  action_scale: 0.3}
  leftHipRoll:     {stance: 0.0,  kp: 1500, kd: 80,  action_scale: 0.25}
  leftHipPitch:    {stance: -0.4, kp: 2400, kd: 155, action_scale: 0.45}
  leftKneePitch:   {stance: 0.8,  kp: 1700, kd: 110, action_scale: 0.45}
  leftAnklePitch:  {stance: -0.4, kp: 600,  kd: 20,  action_scale: 0.3}
  leftAnkleRoll:   {stance: 0.0,  kp: 350,  kd: 10,  action_scale: 0.2}
  rightHipYaw:     {stance: 0.0,  kp: 600,  kd: 36,  action_scale: 0.3}
  rightHipRoll:    {stance: 0.0,  kp: 1500, kd: 80,  action_scale: 0.25}
  rightHipPitch:   {stance: -0.4, kp: 2400, kd: 155, action_scale: 0.45}
  rightKneePitch:  {stance: 0.8,  kp: 1700, kd: 110, action_scale: 0.45}
  rightAnklePitch: {stance: -0.4, kp: 600,  kd: 20,  action_scale: 0.3}
  rightAnkleRoll:  {stance: 0.0,  kp: 350,  kd: 10,  action_scale: 0.2}

locked:
  leftShoulderRoll: -1.3
  rightShoulderRoll: 1.3
  leftElbowPitch: -0.8
  rightElbowPitch: 0.8
