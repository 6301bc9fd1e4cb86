-- One row per finished cell of the given datasets, with its number of predictions.
with tested as (
    select dataset, count(fold) as size,
    from splits
    where experiment = $experiment
    group by dataset
)

select dataset, method, contestant, size,
from cell_status
inner join tested using (dataset)
where experiment = $experiment and dataset in $datasets and status = 'done'
order by dataset, result_id
