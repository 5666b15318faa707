int64 id  # comes back in the response
int64 api_id
