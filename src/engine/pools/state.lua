-- Put before each script that judges a pool. KEYS: the list, its state.
local list, state = KEYS[1], KEYS[2]
require_master()
require_version(state)

local function get(field)
  return redis.call('HGET', state, field)
end

-- What changes whenever this server may have gone back in time. That is the replication id, but a
-- Cluster node can restart and keep it, and some servers show only zeros. There the run id is added.
local function identity()
  local id = replid()
  local is_zeros = not string.find(id, '[^0]')
  if id == 'none' or not (is_zeros or info('cluster', 'cluster_enabled') == '1') then
    return id
  end
  local run_id = info('server', 'run_id')
  if is_zeros then
    return 'none:' .. (run_id or '')
  end
  return run_id and id .. ':' .. run_id or id
end

local function evictions()
  return info('stats', 'evicted_keys') or '0'
end

local function pops()
  return tonumber(string.match(info('commandstats', 'cmdstat_lpop') or '', '%d+') or 0)
end

-- Whether a list that is gone was evicted, as too few pops were made to drain it.
local function was_evicted()
  return get('evictions') ~= evictions() and string.find(info('memory', 'maxmemory_policy') or '', '^allkeys')
    and math.max(pops() - (get('pops') or 0), 0) < tonumber(get('left') or 0)
end

local function verdict()
  local waiting = redis.call('LLEN', list)
  if not get('replid') then
    return waiting > 0 and 'stale' or 'absent'
  elseif get('closed') then
    return 'closed'
  elseif get('replid') ~= replid() or (get('identity') and get('identity') ~= identity()) then
    return 'stale'
  elseif waiting == 0 and was_evicted() then
    return 'evicted'
  end
  return 'live'
end

-- The state's fields, then what only the server knows. Unless `whole`, the log is left out.
local function snapshot(whole)
  local fields = {}
  if whole then
    fields = redis.call('HGETALL', state)
  else
    for _, field in ipairs({'run', 'end', 'zone', 'zone_end', 'pushed', 'removed', 'left', 'left_at',
      'cap', 'cap_until', 'set_aside'}) do
      fields[#fields + 1] = field
      fields[#fields + 1] = get(field) or ''
    end
  end
  for _, text in ipairs({'verdict', verdict(), 'waiting', int(redis.call('LLEN', list)),
    'now_ms', int(now_ms()), 'server', identity()}) do
    fields[#fields + 1] = text
  end
  return fields
end
