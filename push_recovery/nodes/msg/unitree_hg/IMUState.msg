float32[4] quaternion  # w, x, y, z
float32[3] gyroscope
float32[3] accelerometer
float32[3] rpy
int16 temperature
