-- Takes a run of counters for order ids. The guard holds the second and the counter of the last id,
-- so that a lost or rolled-back counter can't repeat one.
-- Returns the time in ms; the last counter taken, or nil; and the ms to wait before asking again.
local counter_key, guard = KEYS[1], KEYS[2]
local count, day_start, day_end = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
-- In seconds, or nil to keep the guard for ever.
local guard_life = ARGV[4]

require_version(guard)
local now = now_ms()
local second = math.floor(now / 1000)
if second < day_start or second >= day_end then
  -- The caller named another day's counter.
  return {now, false, 0}
end

local function remember(at, counter)
  redis.call('HSET', guard, VERSION_FIELD, VERSION, 'replid', replid(),
    'second', int(at), 'counter', int(counter))
  if guard_life then
    redis.call('EXPIRE', guard, guard_life)
  end
end

local last = redis.call('HMGET', guard, 'replid', 'second', 'counter')
local last_replid, last_second, last_counter = last[1], tonumber(last[2] or 0), tonumber(last[3] or 0)
if last_replid ~= replid() then
  -- Ids of this second may have been forgotten, so give up the rest of it.
  last_second, last_counter = math.max(second, last_second), 2 ^ 53
  remember(last_second, last_counter)
end
local counter = tonumber(redis.call('GET', counter_key) or 0) or last_counter
if second < last_second or (second == last_second and counter < last_counter) then
  return {now, false, (last_second + 1) * 1000 - now}
end
counter = redis.call('INCRBY', counter_key, count)
remember(second, counter)
return {now, counter, 0}
