int32 code  # 0 is success
