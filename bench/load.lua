-- Replays requests from two files, in which a NUL byte ends each request.
-- Arguments: the reads, the writes, and N where every Nth request is a write (0 for none).

local function cycle(path)
  local file = assert(io.open(path, "rb"))
  local requests, position = {}, 0
  for request in file:read("*a"):gmatch("[^%z]+") do
    requests[#requests + 1] = request
  end
  file:close()
  return function()
    position = position % #requests + 1
    return requests[position]
  end
end

local next_read, next_write, write_every
local sent = 0

function init(args)
  next_read, next_write, write_every = cycle(args[1]), cycle(args[2]), tonumber(args[3])
end

function request()
  sent = sent + 1
  if write_every > 0 and sent % write_every == 0 then
    return next_write()
  end
  return next_read()
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"answered": %d, "refused": %d, "broken": %d, "seconds": %f, "p99_ms": %f}',
    summary.requests,
    errors.status,
    errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration / 1e6,
    latency:percentile(99) / 1e3
  ))
end
