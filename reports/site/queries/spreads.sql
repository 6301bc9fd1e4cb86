-- One row per box of the Scott-Knott plots, best first. A restricted dataset gets no whiskers,
-- which on few projects would come close to single errors.
select
    dataset,
    method,
    cluster,
    if(
        restricted,
        quantile_cont(ae, [0.25, 0.25, 0.5, 0.75, 0.75]),
        quantile_cont(ae, [0.1, 0.25, 0.5, 0.75, 0.9])
    ) as spread,
from project_errors
join scott_knott using (experiment, dataset, method)
join datasets using (experiment, dataset)
where experiment = $experiment
group by dataset, method, cluster, transformed_mean, restricted
order by dataset, cluster, transformed_mean, method
