-- Deletes the state of a closed pool, if it is still of the generation that has been recorded.
local recorded_generation = ARGV[1]

if condition() == 'closed' and get(GENERATION) == recorded_generation then
  redis.call('UNLINK', state)
end
