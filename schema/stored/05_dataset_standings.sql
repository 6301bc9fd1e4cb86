-- Inputs: measure_values, measure_definitions
-- Where each contestant stands under each measure.
insert into stored_standings
select experiment, dataset, measure, method, standing, standing_of(value, better),
from measure_values
inner join measure_definitions using (experiment, measure)
where experiment = $experiment and dataset in $datasets
order by dataset, measure, method
