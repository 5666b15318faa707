uint8 mode
float32 q
float32 dq
float32 ddq
float32 tau_est
int16[2] temperature  # casing, winding
float32 vol
uint32[2] sensor
uint32 motorstate  # flags of faults
uint32[4] reserve
