<?xml version="1.0" encoding="UTF-8"?>
<kwlist><kw kwid="KW-1"><kwtext>a b</kwtext></kw><kw kwid="KW-2"><kwtext>中</kwtext></kw></kwlist>
