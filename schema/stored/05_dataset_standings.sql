-- Inputs: measure_values, measure_definitions
-- Where each contestant stands under each measure.
insert into stored_standings
select
    experiment,
    dataset,
    measure,
    method,
    row_number() over (partition by dataset, measure order by method),
    value,
    standing,
    if(ranked_as_mae, standing_of(beyond_noise(value, 1), better), standing),
from measure_values
inner join measure_definitions using (experiment, measure)
where experiment = $experiment and dataset in $datasets
order by dataset, measure, method
