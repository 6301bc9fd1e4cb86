-- One row per method of the critical-difference diagram, best first. Methods are ranked on each
-- dataset or, where there is only one, on each project.
select method, mean_rank, critical_difference, p_value
from overall_ranks
join overall_friedman using (experiment, measure)
where experiment = $experiment and measure = 'sa'
union all
select method, mean_rank, critical_difference, p_value
from friedman_ranks
join friedman using (experiment, dataset)
where experiment = $experiment and (select count(*) from datasets where experiment = $experiment) = 1
order by mean_rank, method
