<?xml version="1.0" encoding="UTF-8"?>
<article>
<front><article-meta><title-group><article-title>An invented trial in advanced lung cancer</article-title></title-group></article-meta></front>
<body>
<sec><title>Results</title>
<table-wrap><label>Table 1</label><caption><p>Demographics of the enrolled patients</p></caption>
<table>
<thead><tr><th>Variable</th><th>Erlotinib</th><th>Docetaxel</th></tr></thead>
<tbody>
<tr><td>Age (years)</td><td>68.4 ± 7.2</td><td>67.1 ± 8.0</td></tr>
<tr><td>Women, n (%)</td><td>33 (41.3)</td><td>30 (38.0)</td></tr>
<tr><td>Smoking, n (%)</td><td/><td/></tr>
<tr><td>&#x2003;Never</td><td>18 (22.5)</td><td>15 (19.0)</td></tr>
<tr><td>&#x2003;Former</td><td>44 (55.0)</td><td>46 (58.2)</td></tr>
<tr><td>&#x2003;Current</td><td>18 (22.5)</td><td>18 (22.8)</td></tr>
</tbody></table></table-wrap>
<table-wrap><label>Table 2</label><caption><p>Time to event</p></caption>
<table>
<thead><tr><th>Drug</th><th>Dose</th><th>Median OS (weeks)</th><th>Median PFS (weeks)</th></tr></thead>
<tbody>
<tr><td>Erlotinib</td><td>150 mg</td><td>41</td><td>14</td></tr>
<tr><td>Docetaxel</td><td>120 mg</td><td>35</td><td>12</td></tr>
<tr><td>Pemetrexed</td><td>0.9 g</td><td>38</td><td>13</td></tr>
</tbody></table>
<table-wrap-foot><p>OS, overall survival; PFS, progression-free survival.</p></table-wrap-foot></table-wrap>
<table-wrap><label>Table 3</label><caption><p>Treatment-related toxicity</p></caption>
<table>
<thead><tr><th>Toxicity</th><th>Erlotinib (n = 80)</th><th>Docetaxel (n = 79)</th></tr></thead>
<tbody>
<tr><td>Rash</td><td>41 (51.3%)</td><td>4 (5.1%)</td></tr>
<tr><td>Nausea</td><td>6 (7.5%)</td><td>7 (8.9%)</td></tr>
<tr><td>Fatigue</td><td>15 (18.8%)</td><td>26 (32.9%)</td></tr>
<tr><td>Neutropenia</td><td>1 (1.3%)</td><td>22 (27.8%)</td></tr>
</tbody></table></table-wrap>
</sec>
</body>
</article>
