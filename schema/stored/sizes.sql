-- For each of the given datasets: the predictions in a cell, the done methods and the contestants.
with tested as (
    select dataset, count(fold) as size,
    from splits
    where experiment = $experiment
    group by dataset
)

select
    dataset,
    size,
    list(method order by result_id),
    list(method order by result_id) filter (where contestant),
from cell_status
inner join tested using (dataset)
where experiment = $experiment and dataset in $datasets and status = 'done'
group by dataset, size
order by dataset
