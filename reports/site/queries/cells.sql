-- One row per finished contestant and dataset, lowest MAE first.
select
    dataset,
    method,
    n,
    mae,
    measures.sa,
    nonpositive,
    is_best,
    reasonable,
    cluster,
from measures
join measure_values using (experiment, dataset, method)
left join reasonability using (experiment, dataset, method)
left join scott_knott using (experiment, dataset, method)
where experiment = $experiment and measure = 'mae'
order by dataset, standing, method
