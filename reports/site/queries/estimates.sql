-- One row per cell whose estimates the report holds: each dataset's best methods, as many as fit.
-- Like tested.sql, it leaves restricted data out.
with placed as (
    select
        experiment,
        dataset,
        method,
        n * repeats as size,
        row_number() over (partition by dataset order by standing, method) as place,
    from measures
    join measure_values using (experiment, dataset, method)
    join datasets using (experiment, dataset)
    where experiment = $experiment and measure = 'mae' and not restricted
),

held as (
    select experiment, dataset, method, place
    from placed
    qualify place = 1 or sum(size) over (order by place) <= $most
)

select dataset, method, list(predicted order by repeat, project) as predicted
from estimates
join held using (experiment, dataset, method)
where experiment = $experiment
group by dataset, method, place
order by dataset, place
