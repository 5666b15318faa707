uint8 mode_pr
uint8 mode_machine  # as in the state
MotorCmd[35] motor_cmd
uint32[4] reserve
uint32 crc
