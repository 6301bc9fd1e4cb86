-- The sets of methods that Scott-Knott groups.
create or replace temp table pools as
select experiment, dataset, 'contestants' as pool, method,
from vectors
union all
select experiment, dataset, 'ensembles' as pool, method,
from reasonability
where experiment = $experiment and dataset in $datasets and kind = 'ensemble' and reasonable
