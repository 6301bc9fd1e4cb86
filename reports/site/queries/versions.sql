-- One row per program and version behind the experiment's present results.
select distinct unnest(map_keys(versions)) as program, unnest(map_values(versions)) as version
from runs
where run_id in (select run_id from cell_status where experiment = $experiment)
order by program, version
