ResponseHeader header
string data  # JSON
int8[] binary
